package serve

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/fzr-lang/fzr"
)

type object = map[string]any

func typed(name string) object  { return object{"type": name} }
func listOf(item object) object { return object{"type": "array", "items": item} }
func named(name string) object  { return object{"$ref": "#/components/schemas/" + name} }
func orNull(of object) object   { return object{"anyOf": []object{of, typed("null")}} }

func objectOf(properties object, required ...string) object {
	return object{"type": "object", "properties": properties, "required": append([]string{}, required...)}
}

// describe writes the OpenAPI 3.1 document of the current model.
func describe(_ context.Context, c *call) ([]byte, error) {
	inputs, outputs, lists := object{"id": object{"type": []string{"string", "number"}}}, object{}, object{}
	outputs["id"] = inputs["id"]
	var required []string
	var facts []object
	for _, v := range c.model.Inputs() {
		if inputs[v.Column] = schemaOf(v); v.Kind == fzr.Facts {
			lists[v.Column] = listOf(factOf(v.Relations[0]))
			inputs[v.Column], facts = lists[v.Column], append(facts, factOf(v.Relations[0], object{"const": v.Name}))
		} else if v.Optional {
			inputs[v.Column] = orNull(schemaOf(v))
		} else {
			required = append(required, v.Column)
		}
	}
	for _, v := range c.model.Outputs() {
		outputs[v.Column] = orNull(schemaOf(v))
	}
	changed := object{"type": "array", "maxItems": 0}
	if facts != nil {
		inputs["facts"] = listOf(object{"anyOf": facts})
		changed = object{"anyOf": []any{inputs["facts"], objectOf(lists)}}
	}
	question := object{"type": "string", "description": "The name of a query, or a question like the body of a clause.", "examples": append([]string{}, c.model.Queries()...)}
	flag, text := typed("boolean"), typed("string")
	change := post("facts", "Remove some facts and then add others, all at once", objectOf(object{"add": changed, "remove": changed}), objectOf(object{"facts": typed("integer")}))
	change["post"].(object)["security"] = []object{{"token": []string{}}}
	return json.MarshalIndent(object{
		"openapi":  "3.1.0",
		"info":     object{"title": strings.TrimSuffix(filepath.Base(c.model.Paths()[0]), ".fzr"), "version": c.digest},
		"security": []object{{}, {"token": []string{}}},
		"paths": object{
			"/v1/eval":    post("eval", "Evaluate a record", named("Input"), named("Output")),
			"/v1/explain": post("explain", "Say why each output has its value", named("Input"), objectOf(object{"explanation": listOf(typed("object")), "text": text})),
			"/v1/query": post("query", "Answer a question",
				objectOf(object{"query": question, "record": objectOf(inputs), "limit": object{"type": "integer", "minimum": 1, "maximum": maxAnswers, "default": usualAnswers}}, "query"),
				objectOf(object{"answers": listOf(objectOf(object{"degree": typed("number")})), "more": flag, "incomplete": flag})),
			"/v1/facts": change,
			"/healthz":  object{"get": operation("health", "Say that the server is up", content(objectOf(object{"status": text, "model": text})))},
			"/metrics":  object{"get": operation("metrics", "Report to Prometheus", object{"text/plain": object{"schema": text}})},
		},
		"components": object{
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
			"schemas":         object{"Input": objectOf(inputs, required...), "Output": objectOf(outputs), "Error": objectOf(object{"error": text}, "error")},
		},
	}, "", "  ")
}

func content(schema object) object { return object{"application/json": object{"schema": schema}} }

func operation(id, summary string, answer object) object {
	return object{"operationId": id, "summary": summary, "responses": object{
		"200":     object{"description": "The answer.", "content": answer, "headers": object{"Fzr-Model": object{"description": "The model's digest.", "schema": typed("string")}}},
		"default": object{"description": "Why there is none.", "content": content(named("Error"))},
	}}
}

func post(id, summary string, request, answer object) object {
	o := operation(id, summary, content(answer))
	o["requestBody"] = object{"required": true, "content": content(request)}
	return object{"post": o}
}

// schemaOf gives a number no bounds, since a model may clamp one that lies outside its range.
func schemaOf(v fzr.Variable) object {
	switch v.Kind {
	case fzr.Number:
		return typed("number")
	case fzr.Name:
		return typed("string")
	case fzr.Time:
		return object{"type": "string", "format": "date-time"}
	case fzr.Category:
		return object{"type": "string", "enum": v.Elements}
	case fzr.Facts:
		return listOf(typed("array"))
	}
	return listOf(typed("number"))
}

// factOf is a list of a relation's columns, after any head. It may end in a degree.
func factOf(r fzr.Relation, items ...object) object {
	for _, column := range r.Columns {
		item := schemaOf(fzr.Variable{Kind: column.Kind})
		item["title"], items = column.Name, append(items, item)
	}
	degree := objectOf(object{"degree": object{"type": "number", "minimum": 0, "maximum": 1}, "not": typed("boolean")})
	return object{"type": "array", "minItems": len(items), "maxItems": len(items) + 1, "prefixItems": append(items, degree)}
}
