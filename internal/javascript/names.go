package javascript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// givenGlobals are what a function or a module is given on any engine.
var givenGlobals = []string{
	"emit", "index", "st_index", "sum", "log", "isArray", "toJSON", "require", "module", "exports",
	"getRow", "send", "start", "provides", "registerType", "arguments",
}

// names is how one source uses names. It knows nothing of scopes, and in doubt takes a name for the source's own.
type names struct {
	uses []use
	// variables holds those that are declared, assigned, tested or passed on.
	variables map[string]bool
	// properties holds every mention of a property but a call of it. Any string may be one.
	properties map[string][]ast.Node
	// statics holds the globals, and members of them, that are assigned; and the members that are tested.
	statics map[string]bool
	// mayMakeUpNames is set for code that may define what its text does not spell, as libraries do.
	mayMakeUpNames bool
}

// use is one place where a source may depend on its engine.
type use struct {
	Need
	// wrapper names the property that only passes this call on, as in exports.normalize = text => text.normalize().
	wrapper ast.Node
}

// accountsFor reports whether the source may define what is used, or look whether it is there.
func (n *names) accountsFor(u use) bool {
	switch u.Kind {
	case globalNeed, evalNeed:
		return n.variables[u.Name] || n.properties[u.Name] != nil
	case staticNeed:
		global, _, _ := strings.Cut(u.Name, ".")
		return n.statics[global] || n.statics[u.Name]
	case methodNeed:
		return slices.ContainsFunc(n.properties[u.Name], func(mention ast.Node) bool { return mention != u.wrapper })
	default:
		return false
	}
}

// role is what an expression is to the one around it. A plain value has none.
type role int

const (
	// asCallee and asOwner throw if the expression is not there, and asTest and asTarget do not.
	asCallee role = iota + 1
	asOwner
	asTest
	asTarget
	// asMemberName is the "b" of a["b"].
	asMemberName
)

// method is a function that is the value of a property.
type method struct {
	property   ast.Node
	function   ast.Node
	parameters *ast.ParameterList
}

type nameReader struct {
	names
	roles   map[ast.Node]role
	methods map[string][]method
}

// readNames takes a source's nodes, each before those inside it.
func readNames(nodes []ast.Node, isModule bool) *names {
	r := nameReader{
		names: names{
			variables:      map[string]bool{},
			properties:     map[string][]ast.Node{},
			statics:        map[string]bool{},
			mayMakeUpNames: isModule,
		},
		roles:   map[ast.Node]role{},
		methods: map[string][]method{},
	}
	for _, node := range nodes {
		r.castRoles(node)
		r.read(node)
	}
	return &r.names
}

// castRoles gives a node's parts their roles.
func (r *nameReader) castRoles(node ast.Node) {
	switch n := node.(type) {
	case *ast.CallExpression, *ast.NewExpression:
		r.roles[calleeOf(n)] = asCallee
	case *ast.DotExpression:
		r.roles[n.Left] = asOwner
		if r.roles[n] == asCallee && slices.Contains([]string{"call", "apply"}, lastName(n)) {
			r.roles[n.Left] = asCallee
		}
	case *ast.BracketExpression:
		r.roles[n.Left] = asOwner
		r.roles[n.Member] = asMemberName
	case *ast.BinaryExpression:
		if slices.Contains([]token.Token{token.LOGICAL_AND, token.LOGICAL_OR, token.COALESCE}, n.Operator) {
			r.roles[n.Left] = asTest
		}
		if n.Operator == token.INSTANCEOF {
			r.roles[n.Right] = asOwner
		}
	case *ast.UnaryExpression:
		if n.Operator == token.TYPEOF || n.Operator == token.NOT {
			r.roles[n.Operand] = asTest
		}
	case *ast.IfStatement:
		r.roles[n.Test] = asTest
	case *ast.ConditionalExpression:
		r.roles[n.Test] = asTest
	case *ast.Optional:
		r.roles[n.Expression] = asTest
	case *ast.Binding:
		r.roles[n.Target] = asTarget
	case *ast.FunctionLiteral:
		r.roles[n.Name] = asTarget
	case *ast.AssignExpression:
		r.roles[n.Left] = asTarget
		if isPolyfill := lastName(ownerOf(n.Left)) == "prototype"; !isPolyfill {
			r.noteMethod(n.Left, n.Right)
		}
	case *ast.PropertyKeyed:
		r.noteMethod(n.Key, n.Value)
	}
}

func (r *nameReader) noteMethod(property, value ast.Expression) {
	name := cmp.Or(constantOf(property).Text, lastName(property))
	switch function := value.(type) {
	case *ast.FunctionLiteral:
		r.methods[name] = append(r.methods[name], method{property, function, function.ParameterList})
	case *ast.ArrowFunctionLiteral:
		r.methods[name] = append(r.methods[name], method{property, function, function.ParameterList})
	}
}

// ownerOf returns the a of a.b and a[b], or nil.
func ownerOf(member ast.Expression) ast.Expression {
	switch m := member.(type) {
	case *ast.DotExpression:
		return m.Left
	case *ast.BracketExpression:
		return m.Left
	default:
		return nil
	}
}

func (r *nameReader) read(node ast.Node) {
	switch n := node.(type) {
	case *ast.Identifier:
		r.readVariable(n)
	case *ast.DotExpression:
		r.readMember(n)
	case *ast.BracketExpression:
		r.readMember(n)
	case *ast.StringLiteral:
		if r.roles[n] != asMemberName {
			r.mention(n.Value.String(), n)
		}
	case *ast.PropertyShort:
		r.variables[nameOf(&n.Name)] = true
		r.mention(nameOf(&n.Name), n)
	case *ast.RegExpLiteral:
		r.need(Need{Kind: patternNeed, Name: n.Pattern, Flags: n.Flags})
	case *ast.CallExpression:
		r.readPattern(n.Callee, n.ArgumentList)
	case *ast.NewExpression:
		r.readPattern(n.Callee, n.ArgumentList)
	case *ast.WithStatement:
		r.mayMakeUpNames = true
	}
}

func (r *nameReader) need(need Need) { r.uses = append(r.uses, use{Need: need}) }

func (r *nameReader) mention(property string, at ast.Node) {
	r.properties[property] = append(r.properties[property], at)
}

func (r *nameReader) readVariable(variable *ast.Identifier) {
	name := nameOf(variable)
	switch role := r.roles[variable]; {
	case slices.Contains(givenGlobals, name):
		r.mayMakeUpNames = r.mayMakeUpNames || name == "require"
	case role == asCallee && (name == "eval" || name == "Function"):
		r.need(Need{Kind: evalNeed, Name: name})
	case role == asCallee, role == asOwner:
		r.need(Need{Kind: globalNeed, Name: name})
	default:
		r.variables[name] = true
		r.statics[name] = r.statics[name] || role == asTarget
	}
}

func (r *nameReader) readMember(member ast.Expression) {
	name := lastName(member)
	role := r.roles[member]
	owner := nameOf(ownerOf(member))
	isStatic := Need{Kind: globalNeed, Name: owner}.isKnown() && owner != "globalThis"
	isFeatureTest := role == asTest && owner != "RegExp" // RegExp's members hold the last match
	switch {
	case name == "":
		r.mayMakeUpNames = r.mayMakeUpNames || role == asTarget
	case isStatic && (role == asTarget || isFeatureTest):
		r.statics[memberOf(member)] = true
	case isStatic:
		r.need(Need{Kind: staticNeed, Name: memberOf(member)})
	case role == asCallee:
		r.uses = append(r.uses, use{Need: Need{Kind: methodNeed, Name: name}, wrapper: r.wrapperOf(member)})
	default:
		r.mention(name, member)
	}
}

// wrapperOf returns the wrapper of a method's call, or nil. A call on this, or on a variable
// that the wrapper was not passed, may be the wrapper calling itself.
func (r *nameReader) wrapperOf(callee ast.Expression) ast.Node {
	receiver := ownerOf(callee)
	_, isThis := receiver.(*ast.ThisExpression)
	isReceiver := func(parameter *ast.Binding) bool { return nameOf(parameter.Target) == nameOf(receiver) }
	for _, m := range r.methods[lastName(callee)] {
		isInside := m.function.Idx0() <= callee.Idx0() && callee.Idx1() <= m.function.Idx1()
		if isInside && !isThis && (nameOf(receiver) == "" || slices.ContainsFunc(m.parameters.List, isReceiver)) {
			return m.property
		}
	}
	return nil
}

// readPattern takes a call that makes a regular expression of constant text.
func (r *nameReader) readPattern(callee ast.Expression, arguments []ast.Expression) {
	if nameOf(callee) != "RegExp" || len(arguments) == 0 {
		return
	}
	var texts [2]string
	for i, argument := range arguments[:min(len(arguments), len(texts))] {
		literal, isText := argument.(*ast.StringLiteral)
		if !isText {
			return
		}
		texts[i] = literal.Value.String()
	}
	r.need(Need{Kind: patternNeed, Name: texts[0], Flags: texts[1]})
}
