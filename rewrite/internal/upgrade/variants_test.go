package upgrade_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"chartmod/rewrite/change"
)

// A schema is the part of the server's OpenAPI document that tells which values a field can take.
type schema struct {
	Ref                  string `json:"$ref"`
	AllOf                []*schema
	Type                 string
	Enum                 []any
	Required             []string
	Properties           map[string]*schema
	AdditionalProperties *schema
	Items                *schema
	Kinds                []struct{ Version, Kind string } `json:"x-kubernetes-group-version-kind"`
}

// A variant is a sample with one change.
type variant struct {
	path     change.Path
	what     string
	manifest object
}

// A varier changes each field of a sample in each way that the server's schema allows. It knows nothing of the rules.
type varier struct {
	kind     string
	schemas  map[string]*schema
	variants []variant
}

// untouched are the fields that make an object another one, or that are no chart's to write.
var untouched = regexp.MustCompile(`^(apiVersion|kind|status)$|^metadata\.(name|namespace|generateName|uid|selfLink|` +
	`resourceVersion|generation|managedFields|ownerReferences|finalizers|\w+Timestamp|deletionGracePeriodSeconds)$`)

// dropped are the fields that this server drops unread: those of features that it has switched off, and a claim's
// data source of a kind that it does not know.
var dropped = regexp.MustCompile(`\.(stopSignal|fileKeyRef|restartPolicyRules|\w*[cC]ontainers\.\*\.restartPolicy|` +
	`hostnameOverride|clusterTrustBundle|podCertificate|(exactly|firstAvailable\.\*)\.capacity|dataSource)$`)

// mishandled are the variants on which Helm's ways to merge trip, whatever may change in the object: an item without
// its merge key or with an empty one, and an object of which Helm owns no field. On an indexed Job without
// completions, the server drops the connection.
var mishandled = regexp.MustCompile(`[sS]ecrets( set to \[\{\}\]|\.\*\.name (left out|set to ""))$|` +
	`^Service spec\.ports\.\*\.protocol set to ""$|^CSIDriver spec left out$|^Job spec\.completions left out$`)

// shallow are the large parts that may change as a whole. Only the fields that the sample has are varied in them.
var shallow = regexp.MustCompile(`^(Deployment|\w+Set|ReplicationController|CronJob) \S*template\.spec\.|` +
	`openAPIV3Schema\.`)

// chosen are the fields for which another cluster, or another install, fills in another value, and the AppArmor
// profile that a Pod gets from an annotation. Refused does not know what the server has put there.
var chosen = regexp.MustCompile(`^spec\.(clusterIPs?|ipFamilies|healthCheckNodePort|ports\.\*\.nodePort|` +
	`storageClassName|volumeName|selector|volumes|tolerations|\w+\.\*\.volumeMounts)$|(^|\.)metadata\b|` +
	`\.appArmorProfile$`)

// variantsOf returns the variants of a sample. Live is the sample as the server holds it, with its defaults.
func (s *server) variantsOf(t *testing.T, sample, live object) []variant {
	kind, document := wrap(sample).GroupVersionKind(), "/openapi/v3/apis/"+wrap(sample).GetAPIVersion()
	if kind.Group == "" {
		document = "/openapi/v3/api/v1"
	}
	var openAPI struct {
		Components struct{ Schemas map[string]*schema }
	}
	s.Await(t, "the schemas", func() error { return s.Get(document, &openAPI) })
	v := &varier{kind: kind.Kind, schemas: openAPI.Components.Schemas}
	for _, root := range v.schemas {
		if len(root.Kinds) == 1 && root.Kinds[0].Kind == kind.Kind && root.Kinds[0].Version == kind.Version {
			v.vary(nil, sample, live, root, func(changed any) object { return changed.(object) })
		}
	}
	return slices.DeleteFunc(v.variants, func(made variant) bool {
		return mishandled.MatchString(fmt.Sprint(kind.Kind, " ", made.path, " ", made.what))
	})
}

// vary adds the variants of one value. Rebuild returns the whole manifest with another value in its place.
func (v *varier) vary(path change.Path, value, live any, s *schema, rebuild func(any) object) {
	var others []any
	switch s = v.resolve(s); value := value.(type) {
	case object:
		filled, _ := live.(object)
		v.varyKeys(path, value, filled, s, rebuild)
	case []any:
		filled, _ := live.([]any)
		for i, item := range value {
			v.vary(path.Child(change.Each), item, itemAt(filled, i), s.Items, func(changed any) object {
				return rebuild(slices.Replace(slices.Clone(value), i, i+1, changed))
			})
		}
		others = otherLists(value)
	default:
		others = append(neighbours(value), s.Enum...)
	}
	v.add(path, value, others, rebuild)
}

func (v *varier) varyKeys(path change.Path, value, live object, s *schema, rebuild func(any) object) {
	fields := map[string]*schema{}
	if s.AdditionalProperties != nil {
		fields["extra"] = s.AdditionalProperties
	}
	for key := range value {
		fields[key] = s.AdditionalProperties
	}
	maps.Copy(fields, s.Properties)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		at, with := path.Child(key), func(changed any) object { return rebuild(change.Path{key}.Set(value, changed)) }
		entry, isSet := value[key]
		switch {
		case untouched.MatchString(at.String()):
		case isSet:
			if at.String() != "metadata" {
				v.variants = append(v.variants, variant{at, "left out", rebuild(change.Path{key}.Unset(value))})
			}
			v.vary(at, entry, live[key], fields[key], with)
		case dropped.MatchString(at.String()), shallow.MatchString(v.kind + " " + at.String()):
		case live[key] != nil && !chosen.MatchString(at.String()):
			v.add(at, nil, append(v.madeUp(fields[key]), live[key]), with)
		default:
			v.add(at, nil, v.madeUp(fields[key]), with)
		}
	}
}

func (v *varier) add(path change.Path, value any, others []any, rebuild func(any) object) {
	seen := map[string]bool{string(encode(value)): true}
	for _, other := range others {
		if text := string(encode(other)); !seen[text] {
			seen[text] = true
			v.variants = append(v.variants, variant{path, fmt.Sprintf("set to %.80s", text), rebuild(other)})
		}
	}
}

func (v *varier) resolve(s *schema) *schema {
	switch {
	case s == nil:
		return &schema{}
	case len(s.AllOf) == 1:
		return v.resolve(s.AllOf[0])
	case s.Ref != "":
		return v.schemas[strings.TrimPrefix(s.Ref, "#/components/schemas/")]
	}
	return s
}

// madeUp returns values for a field that the sample lacks: the empty one first, and the fullest last.
func (v *varier) madeUp(s *schema) []any {
	fullest := func(s *schema) any { values := v.madeUp(s); return values[len(values)-1] }
	switch s = v.resolve(s); {
	case s.Enum != nil:
		return s.Enum
	case s.Type == "string":
		return []any{"", "extra"}
	case s.Type == "boolean":
		return []any{false, true}
	case s.Type == "array":
		return []any{[]any{}, []any{fullest(s.Items)}}
	case s.AdditionalProperties != nil:
		return []any{object{}, object{"extra": fullest(s.AdditionalProperties)}}
	case s.Type == "object":
		least := object{}
		for _, key := range s.Required {
			least[key] = fullest(s.Properties[key])
		}
		return []any{object{}, least}
	}
	return []any{0.0, 7.0}
}

var lastNumber = regexp.MustCompile(`^(.*?)(\d+)(\D*)$`)

// neighbours returns values near a scalar, and so likely to be valid in its place.
func neighbours(value any) []any {
	switch value := value.(type) {
	case bool:
		return []any{!value}
	case float64:
		return []any{value - 1, value + 1}
	case string:
		m := lastNumber.FindStringSubmatch(value)
		if m == nil {
			return []any{"", value + "x"}
		}
		number, _ := strconv.Atoi(m[2])
		near := []any{"", fmt.Sprint(m[1], number-1, m[3]), fmt.Sprint(m[1], number+1, m[3])}
		if m[3] == "Gi" {
			near = append(near, fmt.Sprint(number*1024, "Mi"))
		}
		return near
	}
	return nil
}

// otherLists returns a list without its last item, and in another order.
func otherLists(items []any) []any {
	if len(items) == 0 {
		return nil
	}
	reversed := slices.Clone(items)
	slices.Reverse(reversed)
	return []any{items[:len(items)-1], reversed}
}

func itemAt(items []any, i int) any {
	if i < len(items) {
		return items[i]
	}
	return nil
}
