// The globals that a query server offers, and the two ways to enter a function.
(function (global) {
  var stringify = JSON.stringify;
  var rows = [];
  var modules = {};
  var loaded = {};

  global.emit = function (key, value) { rows.push([key, value]); };
  global.sum = function (values) { return values.reduce(function (total, value) { return total + value; }, 0); };
  global.log = function () {};
  global.isArray = Array.isArray;
  global.toJSON = stringify;
  global.require = function (path) {
    var name = path.replace(/^(views\/lib|\.)\//, "");
    if (typeof modules[name] !== "string") throw new Error("no module " + path + "; pass it in the lib argument");
    if (!loaded[name]) {
      loaded[name] = { exports: {} };
      new Function("module", "exports", "require", modules[name])(loaded[name], loaded[name].exports, global.require);
    }
    return loaded[name].exports;
  };

  // Servers freeze a document, since all the views of a design document share it.
  function freeze(value) {
    if (value !== null && typeof value === "object") Object.values(Object.freeze(value)).forEach(freeze);
    return value;
  }

  function call(script, args) {
    try {
      return (0, eval)(script).apply(undefined, args);
    } catch (thrown) {
      throw thrown instanceof Error ? thrown : stringify(thrown);
    }
  }

  return {
    map: function (script, doc, lib) {
      modules = JSON.parse(lib) || {};
      call(script, [freeze(JSON.parse(doc))]);
      return stringify(rows);
    },
    reduce: function (script, text) {
      var values = JSON.parse(text);
      var keys = values.map(function (_, i) { return ["key", "id" + i]; });
      return stringify(call(script, [keys, values, false])) || "null";
    }
  };
})(this)
