package api

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/history"
)

// describeAPI builds the OpenAPI 3.1 description from the routes and the tags of their types.
func describeAPI(*call) (input.Schema, error) {
	schemas, paths := input.Schemas{}, input.Schemas{}
	for _, r := range routes() {
		if paths[r.path] == nil {
			paths[r.path] = input.Schema{}
		}
		paths[r.path][strings.ToLower(r.method)] = r.describe(schemas)
	}
	return input.Schema{
		"openapi": "3.1.0", "paths": paths, "security": []input.Schema{{}, {"token": []string{}}},
		"components": input.Schema{"schemas": schemas, "securitySchemes": input.Schemas{"token": {"type": "http", "scheme": "bearer"}}},
		"info":       input.Schema{"title": "WorldSim", "version": Version, "description": "A database for physics. Units are SI, and +y is up."},
	}, nil
}

func (r *route) describe(schemas input.Schemas) input.Schema {
	var parameters []input.Schema
	for part := range strings.SplitSeq(r.path, "/") {
		if name := strings.Trim(part, "{}"); name != part {
			parameters = append(parameters, input.Schema{"name": name, "in": "path", "required": true, "schema": input.Schema{"type": "string"}})
		}
	}
	for _, p := range append([]parameter{{"strict", "boolean", "Refuse the request if it would get a warning"}}, r.query...) {
		parameters = append(parameters, input.Schema{"name": p.name, "in": "query", "description": p.doc, "schema": input.Schema{"type": p.kind}})
	}
	if r.action != "" {
		parameters = append(parameters, input.Schema{"name": "Idempotency-Key", "in": "header", "description": "A repeat is answered again, and not applied again", "schema": input.Schema{"type": "string", "maxLength": maxKeyBytes}})
	}
	content := func(media string, schema input.Schema) input.Schema {
		return input.Schema{media: input.Schema{"schema": schema}}
	}
	const json = "application/json"
	media := cmp.Or(r.replyMedia, json)
	reply := input.Schema{"allOf": []input.Schema{schemas.Of(r.reply), schemas.Of(reflect.TypeFor[Warned]())}}
	if r.reply == reflect.TypeFor[raw]() || r.reply == reflect.TypeFor[download]() {
		reply = schemas.Of(r.reply)
	}
	success := content(media, reply)
	if r.givesTables {
		for _, format := range history.Formats() {
			success[format.Media] = input.Schema{"schema": input.Schema{}}
		}
	}
	responses := input.Schemas{
		strconv.Itoa(r.status): {"description": "Success", "content": success},
		"default":              {"description": "Failure", "content": content(json, schemas.Of(reflect.TypeFor[ErrorReply]()))},
	}
	if strings.HasSuffix(r.path, "/stream") {
		responses["101"] = input.Schema{"description": "The connection is upgraded"}
	}
	operation := input.Schema{"summary": r.summary, "x-role": r.role, "parameters": parameters, "responses": responses}
	if r.request != nil {
		operation["requestBody"] = input.Schema{"content": content(json, schemas.Of(r.request))}
	} else if r.requestMedia != "" {
		operation["requestBody"] = input.Schema{"content": content(r.requestMedia, input.Schema{})}
	}
	return operation
}

// Warned is what any reply may add.
type Warned struct {
	Warnings []string `json:"warnings,omitempty" doc:"Present when something was clamped, ignored, coarsened or failed"`
}
