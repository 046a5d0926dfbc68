// Makes the sandbox differ as CouchDB 3.5 with QuickJS does.
(function (globals, methods) {
  globals.forEach(function (name) { delete globalThis[name]; });
  methods.forEach(function (name) { delete String.prototype[name]; });

  // The server takes any value with these three fields for an error.
  var emitAsItIs = emit;
  emit = function (key, value) {
    var looksLikeError = Object(value) === value && "name" in value && "message" in value && "stack" in value;
    emitAsItIs(key, looksLikeError ? { error: value.name, message: value.message } : value);
  };
})
