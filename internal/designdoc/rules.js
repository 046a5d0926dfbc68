function (newDoc, oldDoc) {
  var rules = RULES;

  function refuse(reason) {
    throw { forbidden: reason };
  }
  function field(doc, path) {
    return path.split(".").reduce(function (value, key) {
      var found = value !== null && typeof value === "object" && Object.prototype.hasOwnProperty.call(value, key);
      return found ? value[key] : undefined;
    }, doc);
  }
  function checkArrays(value, path) {
    if (value === null || typeof value !== "object") return;
    if (Array.isArray(value) && value.length > rules.max_array_length) {
      refuse("The array " + path + " has " + value.length + " items; the limit is " + rules.max_array_length + ".");
    }
    Object.keys(value).forEach(function (key) {
      checkArrays(value[key], path ? path + "." + key : key);
    });
  }

  if (newDoc._deleted || newDoc._id.indexOf("_design/") === 0) return;

  var body = {};
  Object.keys(newDoc).forEach(function (key) {
    if (key.charAt(0) !== "_") body[key] = newDoc[key];
  });

  if (oldDoc && !oldDoc._deleted && (rules.immutable_types || []).indexOf(field(oldDoc, rules.type_field)) >= 0) {
    refuse("Documents of type " + field(oldDoc, rules.type_field) + " cannot be updated; write a new document.");
  }
  if (!rules.allow_attachments && Object.keys(newDoc._attachments || {}).length > 0) {
    refuse("Attachments are not allowed; keep files in object storage.");
  }
  (rules.required_fields || []).forEach(function (path) {
    var value = field(newDoc, path);
    if (value === undefined || value === null) refuse("The field " + path + " is required.");
  });
  if (rules.max_array_length !== undefined) checkArrays(body, "");
  if (rules.max_document_bytes !== undefined) {
    var bytes = encodeURIComponent(JSON.stringify(body)).replace(/%../g, "x").length;
    if (bytes > rules.max_document_bytes) {
      refuse("The document is " + bytes + " bytes; the limit is " + rules.max_document_bytes + ".");
    }
  }
}
