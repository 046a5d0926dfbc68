package designdoc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/usertext"
)

const limitsDescription = "The function runs in a process of its own, " +
	"within [limits of time, memory and size](../guides/design-documents.md#limits)."

var libParameter = function.DynamicParameter{
	Name:                "lib",
	MarkdownDescription: "Modules for `require`, as in a design document's `lib`.",
	AllowNullValue:      true,
}

// documentOf reads a document that is given as an object or as JSON text.
func documentOf(argument types.Dynamic) (jsonvalue.Value, error) {
	value, err := jsonEncode(argument, 1)
	if err != nil {
		return jsonvalue.Value{}, err
	}
	return asObject(value)
}

// optionalDocumentOf is documentOf for an argument that may be null or {}, which read as absent.
// OpenTofu needs the second: given a bare null, it does not call the function at all.
func optionalDocumentOf(argument types.Dynamic) (jsonvalue.Value, error) {
	if argument.IsNull() || argument.IsUnderlyingValueNull() {
		return jsonvalue.Value{}, nil
	}
	document, err := documentOf(argument)
	return document.OrAbsent(), err
}

func asObject(value jsonvalue.Value) (jsonvalue.Value, error) {
	switch value.Kind {
	case jsonvalue.Object:
		return value, nil
	case jsonvalue.String:
		if !strings.ContainsAny(value.Text, "{[") {
			return jsonvalue.Value{}, errors.New("it is a string that is not JSON; pass an object, or its JSON text")
		}
		return jsonvalue.ParseObject(value.Text)
	default:
		return jsonvalue.Value{}, fmt.Errorf(`it is %s; pass an object, as in { type = "order" }`, value.Kind)
	}
}

// mergedObjects makes one object of a function's last arguments. The later ones win.
func mergedObjects(arguments []types.Dynamic) (jsonvalue.Value, error) {
	merged := jsonvalue.NewObject()
	for _, argument := range arguments {
		object, err := optionalDocumentOf(argument)
		if err != nil {
			return jsonvalue.Value{}, err
		}
		merged = object.Merge(merged)
	}
	return merged, nil
}

// setResult gives a function's result, unless Terraform cannot hold it.
func setResult(ctx context.Context, resp *function.RunResponse, result jsonvalue.Value) error {
	value, err := dynamicOf(ctx, result)
	if err == nil {
		resp.Error = resp.Result.Set(ctx, value)
	}
	return err
}

// sourceOrObject reads an object, or a function's source, which it returns as an object's one field.
func sourceOrObject(argument types.Dynamic, field string) (jsonvalue.Value, error) {
	value, err := jsonEncode(argument, 1)
	if err != nil {
		return jsonvalue.Value{}, err
	}
	text := strings.TrimSpace(usertext.Decode(value.Text))
	if value.Kind == jsonvalue.Object || strings.HasPrefix(text, "{") {
		return asObject(value)
	}
	return jsonvalue.NewObject().With(field, value), nil
}
