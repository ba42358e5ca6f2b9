package prove

import (
	"sync"

	"chartmod/rewrite/tmpl"
)

// maxShared bounds the bytes of the trees that are kept from chart to chart.
const maxShared = 2 << 20

// shared holds the trees of subcharts' templates, as a repository's charts
// mostly have the same library.
var shared struct {
	sync.Mutex
	trees map[[2]string]*tmpl.File
	size  int
}

func parseShared(name, text string) (*tmpl.File, error) {
	shared.Lock()
	defer shared.Unlock()
	key := [2]string{name, text}
	if file, ok := shared.trees[key]; ok {
		return file, nil
	}
	file, err := tmpl.Parse(name, text)
	if err != nil {
		return nil, err
	}
	if shared.size += len(text); shared.trees == nil || shared.size > maxShared {
		shared.trees, shared.size = map[[2]string]*tmpl.File{}, len(text)
	}
	shared.trees[key] = file
	return file, nil
}
