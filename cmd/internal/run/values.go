package run

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"chartmod/rewrite"
)

// maxValuesSize bounds the files of -f together, and those of a config: this
// process parses them outside any worker's limits.
const maxValuesSize = 5 << 20

// A valuesFile is parsed anew for each set that it is in, as --set changes maps in place.
type valuesFile struct {
	name string
	path string // absolute
	data []byte
}

// A valueSet is a set of values, and where they were written unless that is several files.
type valueSet struct {
	rewrite.ValueSet

	written []rewrite.ValuesFile
}

type valuesReader struct {
	open func(string) (*os.File, error)
	size int // of what it has read
}

func (r *valuesReader) read(name string) (valuesFile, error) {
	file, err := r.open(name)
	if err != nil {
		return valuesFile{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxValuesSize+1))
	if r.size += len(data); r.size > maxValuesSize {
		err = fmt.Errorf("%s: the values files are larger than the limit of %d MB", name, maxValuesSize>>20)
	}
	path, _ := realPath(file.Name()) // A pipe has none.
	return valuesFile{name, cmp.Or(path, name), data}, err
}

func (f valuesFile) parse() (map[string]any, error) {
	values, err := loader.LoadValues(bytes.NewReader(f.data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return values, nil
}

// readValuesFiles reads the files of --values.
func (s Settings) readValuesFiles() ([]valuesFile, error) {
	var files []valuesFile
	reader := valuesReader{open: os.Open}
	for _, name := range s.ValueFiles {
		file, err := reader.read(name)
		if err != nil {
			return nil, fmt.Errorf("--values: %w", err)
		}
		files = append(files, file)
	}
	return files, nil
}

// valueSets returns a set for each file of --values and, where there are several,
// one of all of them merged as helm does. Each has --set laid over it.
func (s Settings) valueSets(files []valuesFile) ([]valueSet, error) {
	groups := slices.Collect(slices.Chunk(files, 1))
	if len(files) > 1 || len(files) == 0 && len(s.Set) > 0 {
		groups = append(groups, files)
	}
	var sets []valueSet
	for _, group := range groups {
		set, err := s.valueSet(group...)
		if err != nil {
			return nil, err
		}
		set.Partial = len(group) < len(files)
		sets = append(sets, set)
	}
	return sets, nil
}

func (s Settings) valueSet(files ...valuesFile) (valueSet, error) {
	var names []string
	merged := map[string]any{}
	for _, file := range files {
		values, err := file.parse()
		if err != nil {
			return valueSet{}, err
		}
		names, merged = append(names, file.name), loader.MergeMaps(merged, values)
	}
	for _, assignments := range s.Set {
		if err := strvals.ParseInto(assignments, merged); err != nil {
			return valueSet{}, fmt.Errorf("--set: %w", err)
		}
	}
	var written []rewrite.ValuesFile
	switch len(files) {
	case 0:
		names, written = []string{"--set"}, []rewrite.ValuesFile{{Values: merged}}
	case 1:
		written = []rewrite.ValuesFile{{Path: files[0].path, Text: string(files[0].data), Values: merged}}
	}
	return valueSet{rewrite.ValueSet{Name: strings.Join(names, " + "), Values: merged}, written}, nil
}

// CheckValues reads --values and --set ahead of many plans. Each plan reads
// them again, so a pipe, which would be empty the second time, is refused.
func (s Settings) CheckValues() error {
	for _, name := range s.ValueFiles {
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("--values: %s is no regular file", name)
		}
	}
	files, err := s.readValuesFiles()
	if err == nil {
		_, err = s.valueSets(files)
	}
	return err
}
