// The globals that a query server offers, and the ways in which it enters a function.
// This gives a function from one input to one output, both JSON.
(function (task, load, context, maxRows) {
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

  // Their engines have nothing to write when they sort an array of one item, and so do not throw.
  var sort = Array.prototype.sort;
  Array.prototype.sort = function (compare) {
    return Array.isArray(this) && this.length < 2 ? this : sort.call(this, compare);
  };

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

  // Unlike reduceOnce, this lets an error through. Results pass through JSON between stages.
  function reduceInStages(stages) {
    var result;
    if (stages.parts) {
      result = subject(null, stages.parts.map(reduceInStages), true);
    } else if (stages.rows) {
      result = subject(keysOf(stages.rows), valuesOf(stages.rows), false);
    } else {
      // Every use of a proxy looks up a trap. The function might catch an error that is thrown there.
      var wasTouched = false;
      var watched = new Proxy([], new Proxy({}, { get: function () { wasTouched = true; } }));
      result = subject(watched, watched, false);
      if (wasTouched) throw new Error("it uses its rows");
    }
    return parse(stringify([result]))[0];
  }

  function keysOf(rows) {
    return rows.map(function (row) { return [row.key, row.id]; });
  }

  function valuesOf(rows) {
    return rows.map(function (row) { return row.value; });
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
        return reduceOnce(keysOf(part), valuesOf(part), false);
      });
      return stringify(reduceOnce(null, partials, true));
    },

    probe: function (text) {
      try {
        return stringify({ result: reduceInStages(parse(text)) });
      } catch (thrown) {
        return "{}";
      }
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
    subject = load();
  } catch (thrown) {
    throw describe(thrown) + " while it was loaded";
  }
  if (typeof subject !== "function") throw "an error while it was loaded: the source does not give a function";
  return entries[task];
})
