package render

import (
	"maps"
	"reflect"
	"text/template"
	"unsafe"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
)

// A journal undoes what a render does to its values, which is cheaper than giving
// each render a copy.
type journal struct {
	saved   map[unsafe.Pointer][2]map[string]any // each map that may have changed, and a copy of it as it was
	touched []unsafe.Pointer                     // those maps, once for each call that may have changed them
}

var sprigFuncs = sprig.TxtFuncMap()

// watch wraps the only functions that change a map in place.
func (j *journal) watch(funcs template.FuncMap) {
	funcs["set"] = func(dict map[string]any, key string, value any) map[string]any {
		j.save(dict)
		dict[key] = value
		return dict
	}
	funcs["unset"] = func(dict map[string]any, key string) map[string]any {
		j.save(dict)
		delete(dict, key)
		return dict
	}
	for name, must := range map[string]string{"merge": "mustMerge", "mergeOverwrite": "mustMergeOverwrite"} {
		plain := sprigFuncs[name].(func(map[string]any, ...map[string]any) any)
		funcs[name] = func(into map[string]any, from ...map[string]any) any {
			j.saveMerge(into, from)
			return plain(into, from...)
		}
		strict := sprigFuncs[must].(func(map[string]any, ...map[string]any) (any, error))
		funcs[must] = func(into map[string]any, from ...map[string]any) (any, error) {
			j.saveMerge(into, from)
			return strict(into, from...)
		}
	}
}

func (j *journal) save(dict map[string]any) {
	id := reflect.ValueOf(dict).UnsafePointer()
	if j.touched = append(j.touched, id); id != nil && j.saved[id][0] == nil {
		j.saved[id] = [2]map[string]any{dict, maps.Clone(dict)}
	}
}

// saveMerge saves all that a merge can reach. A section of one source may become
// part of the result, and be merged into by the next.
func (j *journal) saveMerge(into map[string]any, from []map[string]any) {
	seen := map[unsafe.Pointer]bool{}
	var deep func(dict map[string]any)
	deep = func(dict map[string]any) {
		id := reflect.ValueOf(dict).UnsafePointer()
		if seen[id] {
			return
		}
		seen[id] = true
		j.save(dict)
		for _, entry := range dict {
			switch entry := entry.(type) {
			case map[string]any:
				deep(entry)
			case common.Values:
				deep(entry)
			}
		}
	}
	deep(into)
	for _, source := range from[:max(len(from)-1, 0)] {
		deep(source)
	}
}

func (j *journal) undo() {
	for _, saved := range j.saved {
		clear(saved[0])
		maps.Copy(saved[0], saved[1])
	}
	clear(j.saved)
	j.touched = nil
}
