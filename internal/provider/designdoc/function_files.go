package designdoc

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

const filesArgument = 0

type filesFunction struct{}

// NewFilesFunction returns the function design_document, which assembles one from the files of a folder.
func NewFilesFunction() function.Function {
	return filesFunction{}
}

func (filesFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "design_document"
}

func (filesFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Assembles a design document from the files of a folder.",
		MarkdownDescription: "Turns a folder in the layout of couchapp and couchdb-compile into the JSON text that " +
			"`json` takes, in `cloudant_design_document` and in a series. A folder becomes an object, and a file " +
			"a field that is named without its extension. [The guide](../guides/design-documents.md) has the whole layout.",
		Parameters: []function.Parameter{
			function.MapParameter{
				Name:                "files",
				MarkdownDescription: "The files' contents, by their paths from the design document's folder.",
				ElementType:         types.StringType,
			},
		},
		Return: function.StringReturn{},
	}
}

func (filesFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var given map[string]*string
	resp.Error = req.Arguments.Get(ctx, &given)
	if resp.Error != nil {
		return
	}
	// Null leaves a file out, as it does an attribute.
	files := map[string]string{}
	for name, text := range given {
		if text != nil {
			files[name] = *text
		}
	}

	body, err := designdoc.FromFiles(files)
	if err != nil {
		resp.Error = diagnose.InvalidArgument(filesArgument, err)
		return
	}
	resp.Error = resp.Result.Set(ctx, body.String())
}
