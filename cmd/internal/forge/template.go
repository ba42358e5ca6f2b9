package forge

import (
	"path"
	"slices"
	"strings"
)

// templates are where a forge looks for a repository's pull request template, in its order.
type templates struct {
	paths   []string
	anyCase bool
}

var (
	gitHubTemplates = templates{anyCase: true, paths: inFolders([]string{".github", ".", "docs"},
		"pull_request_template.md", "pull_request_template.txt", "pull_request_template")}
	gitLabTemplates = templates{anyCase: true, paths: []string{".gitlab/merge_request_templates/default.md"}}
	giteaTemplates  = templates{paths: inFolders([]string{".", ".gitea", ".github"},
		"PULL_REQUEST_TEMPLATE.md", "PULL_REQUEST_TEMPLATE.yaml", "PULL_REQUEST_TEMPLATE.yml",
		"pull_request_template.md", "pull_request_template.yaml", "pull_request_template.yml")}
)

func inFolders(folders []string, names ...string) (paths []string) {
	for _, folder := range folders {
		for _, name := range names {
			paths = append(paths, path.Join(folder, name))
		}
	}
	return paths
}

// Template returns which of a repository's files the forge would put into a new
// pull request. It returns "" where that is none, or a form, which only a person can fill in.
func (c *Client) Template(files []string) string {
	for _, wanted := range c.traits.templates.paths {
		at := slices.IndexFunc(files, func(name string) bool {
			return name == wanted || c.traits.templates.anyCase && strings.EqualFold(name, wanted)
		})
		if at < 0 {
			continue
		}
		if isForm := path.Ext(wanted) == ".yaml" || path.Ext(wanted) == ".yml"; isForm {
			return ""
		}
		return files[at]
	}
	return ""
}
