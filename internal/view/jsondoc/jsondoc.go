// Package jsondoc declares the JSON that -json prints, apart from what is stored.
//
// A stored field is public only when a type here has a field of the same name. The
// golden files in ../testdata hold every field of every document.
package jsondoc

import "reflect"

// Versioned opens every JSON document.
type Versioned struct {
	FormatVersion formatVersion `json:"format_version"`
}

// formatVersion cannot be left unset. It grows when a member changes or goes,
// and not when one is added.
type formatVersion struct{}

func (formatVersion) MarshalText() ([]byte, error) { return []byte("1.0"), nil }

func (Versioned) document() {}

// A Document is a struct that embeds Versioned.
type Document interface{ document() }

// Public copies a stored value into its public type, matching fields by name. It panics
// if the public type has a field that the stored one lacks, which the golden test finds.
// A field with the tag stored:"no" is left for the caller to fill.
func Public[To, From any](stored From) (public To) {
	copyValue(reflect.ValueOf(&public).Elem(), reflect.ValueOf(stored))
	return public
}

func copyValue(to, from reflect.Value) {
	switch {
	case to.Type() == from.Type():
		to.Set(from)
	case to.Kind() == reflect.Struct:
		for field, value := range to.Fields() {
			if field.Tag.Get("stored") != "no" {
				copyValue(value, from.FieldByName(field.Name))
			}
		}
	case from.IsNil(): // it stays nil, since null and [] differ in JSON
	case to.Kind() == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		copyValue(to.Elem(), from.Elem())
	default:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			copyValue(to.Index(i), from.Index(i))
		}
	}
}
