package designdoc

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// The positions of validate_document's arguments.
const (
	validatorArgument = iota
	newArgument
	oldArgument
	userArgument
	securityArgument
)

type validateFunction struct{}

// NewValidateFunction returns the function validate_document, which tests a validator without a server.
func NewValidateFunction() function.Function {
	return validateFunction{}
}

func (validateFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "validate_document"
}

func (validateFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Runs a validator on a write, and says whether a server would allow it.",
		MarkdownDescription: "Runs a `validate_doc_update` function with no server, and returns `{ allowed, error, reason }`. " +
			"For a write that is refused, `error` is `forbidden` or `unauthorized`, and `reason` is what the validator gave; " +
			"otherwise both are null. A validator that throws anything else is an error here, as a server would answer 500. " +
			"On Terraform, `old` and `user` may also be null; OpenTofu cannot pass that. " +
			limitsDescription,
		Parameters: []function.Parameter{
			function.DynamicParameter{
				Name: "validator",
				MarkdownDescription: "The JavaScript function. For one that requires modules, " +
					"give its whole design document, as an object or as JSON text.",
			},
			function.DynamicParameter{
				Name:                "new",
				MarkdownDescription: "The document to write, as an object or as JSON text. A deletion has `_deleted = true`.",
			},
			function.DynamicParameter{
				Name:                "old",
				MarkdownDescription: "The document that it replaces, or `{}` if it is new.",
				AllowNullValue:      true,
			},
			function.DynamicParameter{
				Name:                "user",
				MarkdownDescription: "Who writes it, as in `{ name = \"ann\", roles = [\"editor\"] }`, or `{}` for nobody.",
				AllowNullValue:      true,
			},
		},
		VariadicParameter: function.DynamicParameter{
			Name:                "security",
			MarkdownDescription: "The database's security object, if the validator reads it.",
			AllowNullValue:      true,
		},
		Return: function.DynamicReturn{},
	}
}

func (validateFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var (
		givenValidator types.Dynamic
		givenNew       types.Dynamic
		givenOld       types.Dynamic
		givenUser      types.Dynamic
		givenSecurity  []types.Dynamic
	)
	resp.Error = req.Arguments.Get(ctx, &givenValidator, &givenNew, &givenOld, &givenUser, &givenSecurity)
	if resp.Error != nil {
		return
	}
	design, designErr := sourceOrObject(givenValidator, "validate_doc_update")
	document, documentErr := documentOf(givenNew)
	old, oldErr := optionalDocumentOf(givenOld)
	user, userErr := optionalDocumentOf(givenUser)
	security, securityErr := mergedObjects(givenSecurity)
	resp.Error = function.ConcatFuncErrors(
		diagnose.InvalidArgument(validatorArgument, designErr),
		diagnose.InvalidArgument(newArgument, documentErr),
		diagnose.InvalidArgument(oldArgument, oldErr),
		diagnose.InvalidArgument(userArgument, userErr),
		diagnose.InvalidArgument(securityArgument, securityErr),
	)
	if resp.Error != nil {
		return
	}

	verdict, err := designdoc.Document{Body: design}.Validate(designdoc.Write{
		New:      document,
		Old:      old,
		User:     user,
		Security: security,
	})
	if err == nil {
		err = setResult(ctx, resp, jsonvalue.From(verdict))
	}
	switch {
	case errors.Is(err, designdoc.ErrNotValidated):
		resp.Error = diagnose.InvalidArgument(newArgument, err)
	case err != nil:
		resp.Error = diagnose.InvalidArgument(validatorArgument, err)
	}
}
