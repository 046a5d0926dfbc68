// The globals that a query server offers, and the ways in which it enters a function.
// This gives a function from one input to one output, both JSON.
(function (task, script, context, maxRows) {
  var global = globalThis;
  var parse = JSON.parse;
  var stringify = JSON.stringify;
  var design = parse(context);
  var loaded = Object.create(null);
  var rows = [];
  var emitted = 0;

  global.emit = function (key, value) {
    if (++emitted <= maxRows) rows.push([key, value]);
  };
  global.sum = function (values) {
    var total = 0;
    for (var i in values) total += values[i];
    return total;
  };
  global.log = function () {};
  global.isArray = Array.isArray;
  global.toJSON = stringify;
  if (design) global.require = requireFrom(null);

  // A path starts at the design document, unless a module gives it with a leading dot.
  function resolve(path, folder) {
    var steps = path.split("/");
    var isRelative = steps[0] === "." || steps[0] === "..";
    if (isRelative && !folder) return [path];
    var names = isRelative ? folder.slice() : [];
    steps.forEach(function (step) {
      if (step === "..") names.pop();
      else if (step !== ".") names.push(step);
    });
    return names;
  }

  function requireFrom(folder) {
    return function (path) {
      var names = resolve(path, folder);
      var id = names.join("/");
      if (id in loaded) return loaded[id];
      var source = names.reduce(function (parent, name) { return parent && parent[name]; }, design);
      if (typeof source !== "string") throw new Error("no module " + path + " was given; pass it in lib, or with the design document");

      var module = { id: id, exports: {} };
      loaded[id] = {}; // what a circular require gets
      new Function("module", "exports", "require", source + "\n")
        .call(global, module, module.exports, requireFrom(names.slice(0, -1)));
      return loaded[id] = module.exports;
    };
  }

  // Servers freeze a document, since all the views of a design document share it.
  function freeze(value) {
    if (value !== null && typeof value === "object") Object.values(Object.freeze(value)).forEach(freeze);
    return value;
  }

  function describe(thrown) {
    return thrown instanceof Error ? String(thrown) : String(stringify(thrown));
  }

  // mapOne returns what the function threw in an array, or nothing.
  function mapOne(text) {
    rows = [];
    try {
      subject(freeze(parse(text)));
    } catch (thrown) {
      rows = [];
      return [thrown];
    }
  }

  // A server logs a reduce that throws, and takes null for its result.
  function reduceOnce(keys, values, rereduce) {
    var result = null;
    try {
      result = subject(keys, values, rereduce);
    } catch (thrown) {}
    return parse(stringify([result]))[0];
  }

  // A stand-in has every field that a reduce may ask for, and each compares as its rank.
  function standIn(rank, ranks, target) {
    var proxy = new Proxy(target, {
      get: function (_, name) {
        return name === Symbol.toPrimitive ? function () { return String(rank); } : standIn(rank, ranks, function () {});
      },
      apply: function () { return rank; }
    });
    ranks.set(proxy, rank);
    return proxy;
  }

  var entries = {
    map: function (text) {
      var thrown = mapOne(text);
      if (emitted > maxRows) return stringify({ tooMany: true });
      return stringify({ rows: rows, threw: thrown && describe(thrown[0]) });
    },

    trial: function (text) {
      emitted = maxRows; // so that the rows are counted and not kept
      var thrown = mapOne(text);
      if (!thrown) return stringify({ rows: emitted - maxRows });
      var kind = [TypeError, ReferenceError, RangeError, SyntaxError, URIError, Error].find(function (type) {
        return thrown[0] instanceof type;
      });
      return stringify({ threw: kind ? kind.name : "a value that is not an Error" });
    },

    reduce: function (text) {
      var partials = parse(text).map(function (part) {
        var keys = part.map(function (row) { return [row.key, row.id]; });
        var values = part.map(function (row) { return row.value; });
        return reduceOnce(keys, values, false);
      });
      return stringify(reduceOnce(null, partials, true));
    },

    sample: function (text) {
      var values = parse(text);
      var keys = values.map(function (_, i) { return ["key", "id" + i]; });
      return stringify(subject(keys, values, false)) || "null";
    },

    pick: function (text) {
      var ranks = new Map();
      var years = parse(text);
      var keys = years.map(function (year) { return [["key", year], "id" + year]; });
      var result = subject(keys, years.map(function (year) { return standIn(year, ranks, {}); }), false);
      var parts = ranks.has(result) ? [result] : Object.values(Object(result));
      var picked = new Set(parts.map(function (part) { return ranks.get(part); }).filter(Boolean));
      return stringify(picked.size === 1);
    },

    validate: function (text) {
      try {
        subject.apply(design, parse(text));
        return "[]";
      } catch (thrown) {
        if (thrown instanceof Error) throw thrown;
        return stringify([thrown]);
      }
    }
  };

  var subject;
  try {
    subject = (0, eval)(script);
  } catch (thrown) {
    throw describe(thrown) + " while it was loaded";
  }
  if (typeof subject !== "function") throw "an error while it was loaded: the source does not give a function";
  return entries[task];
})
