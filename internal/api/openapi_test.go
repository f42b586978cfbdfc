package api

import (
	"regexp"
	"strings"
	"testing"
)

func TestOpenAPIDeclaresEveryPathParameter(t *testing.T) {
	paths, _ := serve(t).ok("GET /openapi.json", "").at("paths")
	for path, methods := range paths.(map[string]any) {
		for method, operation := range methods.(map[string]any) {
			rest := path
			for _, p := range operation.(map[string]any)["parameters"].([]any) {
				if p := p.(map[string]any); p["in"] == "path" {
					rest = strings.Replace(rest, "{"+p["name"].(string)+"}", "", 1)
				}
			}
			if missing := regexp.MustCompile(`{\w+}`).FindString(rest); missing != "" {
				t.Errorf("%s %s does not declare %s", method, path, missing)
			}
		}
	}
}

func TestOpenAPIHasWhatTheServerTakesAndGives(t *testing.T) {
	c := serve(t)
	description := c.ok("GET /openapi.json", "")
	schemas, _ := description.at("components.schemas")
	c.expect(reply{body: schemas}, `WorldConfig.properties.dt GridConfig.properties.width
		WorldWalls.properties.-x.anyOf.0.oneOf.0.const=insulating TaskDefinition.properties.actions.additionalProperties.type.1=number
		EntityComponent.properties.fields.additionalProperties.oneOf.0.type=string GridConfig.properties.params.additionalProperties.type.2=string`)
	c.expect(description, `paths./v1/worlds/{id}/stream.get.responses.101`)
	const actor = "paths./v1/me.get.responses.200.content.application/json.schema.allOf.0.properties.actor"
	if _, mustBeNamed := description.at(actor + ".minLength"); mustBeNamed || description.str(actor+".type") != "string" {
		t.Errorf("without tokens the actor is empty, and its schema is %s", description.str(actor))
	}
	for _, path := range []string{"/entities", "/history/{table}"} {
		content, _ := description.at("paths." + worldPath + path + ".get.responses.200.content")
		if _, hasCSV := content.(map[string]any)["text/csv; charset=utf-8"]; !hasCSV {
			t.Errorf("%s gives only %v", path, content)
		}
	}
}
