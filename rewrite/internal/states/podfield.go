package states

import (
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

const required = "requiredDuringSchedulingIgnoredDuringExecution"

// PodField returns a value for a field of a pod spec. Those of the scheduling
// fields are valid, as people read them in reports and tests.
func PodField(field, tag string) any {
	toleration := func(key string) any {
		return map[string]any{"key": key, "operator": "Equal", "value": tag, "effect": "NoSchedule"}
	}
	switch field {
	case "tolerations":
		return []any{toleration(tag + "-a"), toleration(tag + "-b")}
	case "affinity":
		return change.Path{"nodeAffinity", required, "nodeSelectorTerms"}.Set(nil, []any{nodeTerm(tag)})
	case "topologySpreadConstraints":
		return []any{map[string]any{"maxSkew": 1.0, "topologyKey": tag, "whenUnsatisfiable": "ScheduleAnyway"}}
	default:
		return ofType(kube.PodSpec().Field(field), Spec{Tag: tag})
	}
}

func nodeTerm(tag string) any {
	match := map[string]any{"key": "pool", "operator": "In", "values": []any{tag}}
	return map[string]any{"matchExpressions": []any{match}}
}

// PodNeeds returns the fields of a pod spec that say on which nodes it can run at all.
func PodNeeds() []change.Path {
	needs := []change.Path{{"affinity", "nodeAffinity", required}}
	for _, label := range []string{"kubernetes.io/os", "kubernetes.io/arch"} {
		needs = append(needs, change.Path{"nodeSelector", label}, change.Path{"nodeSelector", "beta." + label})
	}
	return needs
}

// Rivals returns values for a field of a pod spec that could take the place of the needs which a manifest names.
func Rivals(field, manifest string) (rivals []any) {
	for _, need := range PodNeeds() {
		switch {
		case need[0] != field || !strings.Contains(manifest, need.Last()):
		case field == "affinity":
			preferred := change.Path{"nodeAffinity", "preferredDuringSchedulingIgnoredDuringExecution"}
			rivals = append(rivals, preferred.Set(nil, []any{map[string]any{"weight": 1.0, "preference": nodeTerm(word)}}))
		default:
			rivals = append(rivals, need[1:].Set(nil, word))
		}
	}
	return rivals
}
