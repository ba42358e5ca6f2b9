package release

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	helmyaml "sigs.k8s.io/yaml"
)

// A requirement is a dependency as Helm encodes it for a lock file's digest.
// The order of the fields is part of that.
type requirement struct {
	Name         string            `json:"name"`
	Version      string            `json:"version,omitempty"`
	Repository   string            `json:"repository"`
	Condition    string            `json:"condition,omitempty"`
	Tags         []string          `json:"tags,omitempty"`
	Enabled      bool              `json:"enabled,omitempty"`
	ImportValues []json.RawMessage `json:"import-values,omitempty"`
	Alias        string            `json:"alias,omitempty"`
}

type requirements struct {
	Dependencies []requirement `json:"dependencies"`
}

// A lockHash returns the bytes that a lock file's digest is taken of.
type lockHash func(listed, locked requirements) ([]byte, error)

var lockHashes = []lockHash{
	func(listed, locked requirements) ([]byte, error) { // since Helm 3
		return json.Marshal([2][]requirement{listed.Dependencies, locked.Dependencies})
	},
	func(listed, _ requirements) ([]byte, error) { return json.Marshal(listed) }, // Helm 2
}

// hashOf returns the hash that gives the lock file's present digest. There is
// none where the lock is out of date already, which a new digest would hide, or
// where Helm hashed the address that a repository's alias has on someone's machine.
func hashOf(files *draft, list, lock place) lockHash {
	locked, err := files.document(lock)
	if err != nil {
		return nil
	}
	for _, hash := range lockHashes {
		if sum := digest(hash, files, list, lock); sum != "" && sum == field(locked.root, "digest") {
			return hash
		}
	}
	return nil
}

// digest returns "" for files that Helm would not load.
func digest(hash lockHash, files *draft, list, lock place) string {
	var decoded [2]requirements
	for i, file := range []place{list, lock} {
		text, err := files.read(file)
		if err != nil || helmyaml.Unmarshal([]byte(text), &decoded[i]) != nil {
			return ""
		}
	}
	data, err := hash(decoded[0], decoded[1])
	if err != nil {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}
