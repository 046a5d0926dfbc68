package designdoc

import (
	"context"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/text/unicode/norm"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/provider/values"
)

// numberPrecision is the bits in one of Terraform's numbers.
const numberPrecision = 512

// jsonEncode converts a value of any type as Terraform's jsonencode would. depth starts at 1.
func jsonEncode(value attr.Value, depth int) (jsonvalue.Value, error) {
	if depth > jsonvalue.MaxDepth {
		return jsonvalue.Value{}, fmt.Errorf("it is nested more than %d levels deep", jsonvalue.MaxDepth)
	}
	if value.IsNull() {
		return jsonvalue.Value{Kind: jsonvalue.Null}, nil
	}
	switch value := value.(type) {
	case types.Dynamic:
		return jsonEncode(value.UnderlyingValue(), depth)
	case types.String:
		return jsonvalue.NewString(value.ValueString()), nil
	case types.Bool:
		return jsonvalue.NewBool(value.ValueBool()), nil
	case types.Number:
		return jsonvalue.Parse(digitsOf(value.ValueBigFloat()))
	case types.Object:
		return encodeObject(value.Attributes(), depth)
	case types.Map:
		return encodeObject(value.Elements(), depth)
	case values.Collection:
		return encodeArray(value.Elements(), depth)
	default:
		return jsonvalue.Value{}, fmt.Errorf("%s has no JSON form", value)
	}
}

// digitsOf spells an integer in full, since one with an exponent is read as a fraction, and rounded.
func digitsOf(number *big.Float) string {
	if number.IsInt() && number.MantExp(nil) <= numberPrecision {
		return number.Text('f', 0)
	}
	return number.Text('g', -1)
}

func encodeObject(elements map[string]attr.Value, depth int) (jsonvalue.Value, error) {
	object := jsonvalue.NewObject()
	for _, key := range slices.Sorted(maps.Keys(elements)) {
		value, err := jsonEncode(elements[key], depth+1)
		if err != nil {
			return jsonvalue.Value{}, err
		}
		object.Members = append(object.Members, jsonvalue.Member{Key: key, Value: value})
	}
	return object, nil
}

func encodeArray(elements []attr.Value, depth int) (jsonvalue.Value, error) {
	array := jsonvalue.Value{Kind: jsonvalue.Array}
	for _, element := range elements {
		item, err := jsonEncode(element, depth+1)
		if err != nil {
			return jsonvalue.Value{}, err
		}
		array.Items = append(array.Items, item)
	}
	return array, nil
}

// dynamicOf is jsonDecode for a value that Terraform may be unable to hold.
func dynamicOf(ctx context.Context, value jsonvalue.Value) (types.Dynamic, error) {
	if count := javascript.CountValues(value); count > javascript.MaxValues {
		return types.Dynamic{}, fmt.Errorf("the result holds %d JSON values, and the limit is %d",
			count, javascript.MaxValues)
	}
	if err := checkKeys(value); err != nil {
		return types.Dynamic{}, err
	}
	return types.DynamicValue(jsonDecode(ctx, value)), nil
}

// checkKeys refuses an object with two keys that Terraform would take for one.
func checkKeys(value jsonvalue.Value) error {
	for _, item := range value.Items {
		if err := checkKeys(item); err != nil {
			return err
		}
	}
	spellings := map[string]string{}
	for _, member := range value.Members {
		normal := norm.NFC.String(member.Key)
		if other, taken := spellings[normal]; taken {
			return fmt.Errorf("an object in the result has the keys %+q and %+q, which differ only in "+
				"Unicode normalisation, and Terraform cannot tell them apart; "+
				"emit pairs in an array instead", other, member.Key)
		}
		spellings[normal] = member.Key
		if err := checkKeys(member.Value); err != nil {
			return err
		}
	}
	return nil
}

// jsonDecode converts a value as Terraform's jsondecode would, so that it equals the
// literal that spells it. It cannot fail, since each type is taken from its value.
func jsonDecode(ctx context.Context, value jsonvalue.Value) attr.Value {
	switch value.Kind {
	case jsonvalue.String:
		return types.StringValue(value.Text)
	case jsonvalue.Bool:
		return types.BoolValue(value.IsTrue())
	case jsonvalue.Number:
		// A number that JavaScript wrote always parses.
		number, _, _ := big.ParseFloat(value.Text, 10, numberPrecision, big.ToNearestEven)
		return types.NumberValue(number)
	case jsonvalue.Array:
		return decodeArray(ctx, value.Items)
	case jsonvalue.Object:
		return decodeObject(ctx, value.Members)
	default:
		return types.DynamicNull()
	}
}

func decodeArray(ctx context.Context, items []jsonvalue.Value) types.Tuple {
	elements := make([]attr.Value, len(items))
	elementTypes := make([]attr.Type, len(items))
	for i, item := range items {
		elements[i] = jsonDecode(ctx, item)
		elementTypes[i] = elements[i].Type(ctx)
	}
	return types.TupleValueMust(elementTypes, elements)
}

func decodeObject(ctx context.Context, members []jsonvalue.Member) types.Object {
	attributes := map[string]attr.Value{}
	attributeTypes := map[string]attr.Type{}
	for _, member := range members {
		value := jsonDecode(ctx, member.Value)
		key := norm.NFC.String(member.Key)
		attributes[key] = value
		attributeTypes[key] = value.Type(ctx)
	}
	return types.ObjectValueMust(attributeTypes, attributes)
}
