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
  function lacks(doc, path) {
    return field(doc, path) === undefined || field(doc, path) === null;
  }
  function ownFields(doc) {
    var own = {};
    Object.keys(doc).forEach(function (key) {
      if (key.charAt(0) !== "_") own[key] = doc[key];
    });
    return own;
  }
  function bytes(doc) {
    return encodeURIComponent(JSON.stringify(ownFields(doc))).replace(/%../g, "x").length;
  }
  // The kind of an array is its path without positions, which shift when an item before it goes.
  function findLong(value, path, kind, found) {
    if (value === null || typeof value !== "object") return found;
    var isArray = Array.isArray(value);
    if (isArray && value.length > rules.max_array_length) {
      found[kind] = found[kind] || { excess: 0 };
      found[kind].excess += value.length - rules.max_array_length;
      found[kind].reason = "The array " + path + " has " + value.length + " items; the limit is " + rules.max_array_length + ".";
    }
    Object.keys(value).forEach(function (key) {
      findLong(value[key], path ? path + "." + key : key, kind + "." + (isArray ? "" : key), found);
    });
    return found;
  }

  if (newDoc._deleted || newDoc._id.indexOf("_design/") === 0) return;

  // A document that broke a rule already may be edited, as long as the breach gets no worse.
  var old = oldDoc && !oldDoc._deleted ? oldDoc : null;

  if (old && (rules.immutable_types || []).indexOf(field(old, rules.type_field)) >= 0) {
    refuse("Documents of type " + field(old, rules.type_field) + " cannot be updated; write a new document.");
  }
  if (!rules.allow_attachments) {
    Object.keys(newDoc._attachments || {}).forEach(function (name) {
      var file = newDoc._attachments[name];
      var had = old && old._attachments && old._attachments[name];
      if (!had || !file.digest || file.digest !== had.digest) refuse("Attachments are not allowed; keep files in object storage.");
    });
  }
  (rules.required_fields || []).forEach(function (path) {
    if (lacks(newDoc, path) && !(old && lacks(old, path))) refuse("The field " + path + " is required.");
  });
  if (rules.max_array_length !== undefined) {
    var long = findLong(ownFields(newDoc), "", "", {});
    var kinds = Object.keys(long);
    var wereLong = old && kinds.length > 0 ? findLong(ownFields(old), "", "", {}) : {};
    kinds.forEach(function (kind) {
      if (!wereLong[kind] || long[kind].excess > wereLong[kind].excess) refuse(long[kind].reason);
    });
  }
  if (rules.max_document_bytes !== undefined) {
    var size = bytes(newDoc);
    if (size > rules.max_document_bytes && !(old && size <= bytes(old))) {
      refuse("The document is " + size + " bytes; the limit is " + rules.max_document_bytes + ".");
    }
  }
}
