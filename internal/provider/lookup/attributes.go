package lookup

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/attribute"
)

// Attributes is the attributes of a data source or of a nested object, by name.
type Attributes = map[string]schema.Attribute

// RequiredString is an argument that must pass a check.
func RequiredString(description string, check attribute.Check) schema.Attribute {
	return schema.StringAttribute{
		MarkdownDescription: description,
		Required:            true,
		Validators:          attribute.CheckedBy(check),
	}
}

// String is a computed string.
func String(description string) schema.Attribute {
	return schema.StringAttribute{
		MarkdownDescription: description,
		Computed:            true,
	}
}

// Int64 is a computed whole number.
func Int64(description string) schema.Attribute {
	return schema.Int64Attribute{
		MarkdownDescription: description,
		Computed:            true,
	}
}

// Bool is a computed boolean.
func Bool(description string) schema.Attribute {
	return schema.BoolAttribute{
		MarkdownDescription: description,
		Computed:            true,
	}
}

// Strings is a computed list of strings.
func Strings(description string) schema.Attribute {
	return schema.ListAttribute{
		MarkdownDescription: description,
		ElementType:         types.StringType,
		Computed:            true,
	}
}

// Objects is a computed list of objects.
func Objects(description string, attributes Attributes) schema.Attribute {
	return schema.ListNestedAttribute{
		MarkdownDescription: description,
		NestedObject:        schema.NestedAttributeObject{Attributes: attributes},
		Computed:            true,
	}
}
