package patterns_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"chartmod/internal/testtool"
	"chartmod/patterns"
	"chartmod/rewrite"
)

const chartFile = "apiVersion: v2\nname: app\nversion: 0.1.0\n"

func jsonValue(depth int) *rapid.Generator[any] {
	part := rapid.SampledFrom([]string{"a", `"`, `\`, "\n", " ", "é", "'", "<no value>", "{{", "#", ": ", "\t", "😀"})
	text := rapid.Map(rapid.SliceOfN(part, 0, 5), func(parts []string) string { return strings.Join(parts, "") })
	kinds := []*rapid.Generator[any]{text.AsAny(), rapid.SampledFrom([]any{nil, false, true, 0.0, -1.5, 1234567.0})}
	if depth > 0 {
		inner := jsonValue(depth - 1)
		list := rapid.Map(rapid.SliceOfN(inner, 0, 3), func(list []any) any { return append([]any{}, list...) })
		kinds = append(kinds, list, rapid.MapOfN(text, inner, 0, 3).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func TestJSONEnvTakesEveryForm(t *testing.T) {
	result, err := rewrite.Run(testtool.Tree(t, map[string]string{
		"Chart.yaml": chartFile, "values.yaml": "# JSON-encoded rules.\nrules: \"\"\n",
		"templates/env.yaml": "apiVersion: v1\nkind: ConfigMap\ndata:\n  RULES: \"{{ .Values.rules }}\"\n",
	}), patterns.All(), rewrite.Options{})
	if err != nil || len(result.Findings) != 1 || !result.Findings[0].Fixed {
		t.Fatalf("got %+v, %v", result.Findings, err)
	}
	fixed := &helm.Chart{Metadata: &helm.Metadata{Name: "app"}}
	for _, file := range result.Files {
		if strings.HasPrefix(file.Name, "templates/") {
			fixed.Templates = append(fixed.Templates, &common.File{Name: file.Name, Data: file.After})
		}
	}
	testtool.SeedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		want := jsonValue(3).Draw(t, "value")
		plain, _ := json.Marshal(want)
		indented, _ := json.MarshalIndent(want, "", "  ")
		escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(string(plain))
		forms := map[string]any{"plain": string(plain), "indented": string(indented), "escaped": escaped}
		if _, isText := want.(string); !isText && want != nil {
			forms["YAML"] = want
		}
		for name, form := range forms {
			out, err := engine.Render(fixed, common.Values{"Values": map[string]any{"rules": form}})
			var manifest struct{ Data map[string]string }
			if err == nil {
				err = yaml.Unmarshal([]byte(out["app/templates/env.yaml"]), &manifest)
			}
			var got any
			if err == nil {
				err = json.Unmarshal([]byte(manifest.Data["RULES"]), &got)
			}
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s: got %#v, %v, from\n%s", name, got, err, out["app/templates/env.yaml"])
			}
		}
	})
}
