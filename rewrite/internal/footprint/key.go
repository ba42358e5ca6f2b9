package footprint

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"helm.sh/helm/v4/pkg/chart/common"
)

// maxKey bounds the bytes of a key. To spell out more would take about as long as to run the helper.
const maxKey = 4096

// maxEntries is the size from which a map is unlikely to fit in a key, so that it is not even sorted.
const maxEntries = 48

// A Key spells out those parts of an argument that a footprint covers.
type Key struct {
	Bytes []byte
	// Maps are those of which every part may be read. No other map of the argument can be changed by the helper.
	Maps []unsafe.Pointer
	// Name returns the word for a value that is no plain data, such as .Capabilities, or "" if it has none.
	Name func(value any) string
}

// Add appends what a footprint covers of a value, and reports whether all of that could be spelt out.
func (k *Key) Add(f *Footprint, value any) bool {
	entries, isMap := k.addType(value)
	if !isMap {
		return k.addLeaf(value)
	}
	if f.isWhole {
		return k.addEntries(entries)
	}
	k.addCount(min(len(entries), 1))
	for _, read := range f.fields {
		if entry, isThere := entries[read.name]; !isThere {
			k.Bytes = append(k.Bytes, '-')
		} else if !k.Add(read.Footprint, entry) {
			return false
		}
	}
	return true
}

var whole = &Footprint{isWhole: true}

// addType appends the type of a map, and returns its entries.
func (k *Key) addType(value any) (entries map[string]any, isMap bool) {
	letter := byte('m')
	if entries, isMap = value.(map[string]any); !isMap {
		letter = 'v'
		entries, isMap = value.(common.Values)
	}
	if isMap {
		k.Bytes = append(k.Bytes, letter)
		k.addFlag(entries == nil)
	}
	return entries, isMap
}

func (k *Key) addEntries(entries map[string]any) bool {
	if len(entries) > maxEntries {
		return false
	}
	k.Maps = append(k.Maps, reflect.ValueOf(entries).UnsafePointer())
	k.addCount(len(entries))
	const usual = 16 // So many fit in a list that is not allocated.
	names := make([]string, 0, usual)
	for name := range entries {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		if !k.addText('k', name) || !k.Add(whole, entries[name]) {
			return false
		}
	}
	return true
}

// addLeaf appends a value that is no map.
func (k *Key) addLeaf(value any) bool {
	switch value := value.(type) {
	case nil:
		k.Bytes = append(k.Bytes, 'n')
	case string:
		return k.addText('s', value)
	case bool:
		k.addFlag(value)
	case float64:
		k.addNumber('d', math.Float64bits(value))
	case int:
		k.addNumber('i', uint64(value))
	case int64:
		k.addNumber('I', uint64(value))
	case []any:
		k.addNumber('l', uint64(len(value)))
		k.addFlag(value == nil)
		return !slices.ContainsFunc(value, func(item any) bool { return !k.Add(whole, item) })
	default:
		name := k.Name(value)
		return name != "" && k.addText('o', name)
	}
	return len(k.Bytes) <= maxKey
}

func (k *Key) addFlag(flag bool) {
	letter := byte('f')
	if flag {
		letter = 't'
	}
	k.Bytes = append(k.Bytes, letter)
}

func (k *Key) addCount(count int) { k.Bytes = binary.AppendUvarint(k.Bytes, uint64(count)) }

func (k *Key) addNumber(letter byte, number uint64) {
	k.Bytes = binary.AppendUvarint(append(k.Bytes, letter), number)
}

func (k *Key) addText(letter byte, text string) bool {
	if len(k.Bytes)+len(text) > maxKey {
		return false
	}
	k.addNumber(letter, uint64(len(text)))
	k.Bytes = append(k.Bytes, text...)
	return true
}
