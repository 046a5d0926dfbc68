(function (needs) {
  var global = this;

  function hasMethod(name) {
    return name in [].keys() || Object.getOwnPropertyNames(global).some(function (each) {
      var owner = Object(global[each]);
      return name in owner || name in Object(owner.prototype);
    });
  }

  function has(need) {
    var path = need.name.split(".");
    switch (need.kind) {
      case "global": return need.name in global;
      case "static": return !(path[0] in global) || path[1] in Object(global[path[0]]);
      case "method": return hasMethod(need.name);
      case "pattern": return new RegExp(need.name, need.flags);
      case "eval": return global[need.name]("1");
    }
  }

  var digits = needs.map(function (need) {
    try {
      return has(need) ? 0 : 1;
    } catch (thrown) {
      return 1;
    }
  });

  // Each server words an error from another of these.
  var answer = "lacking:" + digits.join("") + ":";
  var say = function () { return answer; };
  throw { message: answer, stack: answer, toString: say, toSource: say };
})(NEEDS)
