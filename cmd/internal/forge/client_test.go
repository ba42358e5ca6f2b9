package forge

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// New sends nothing, so no address here is contacted.
func TestAddresses(t *testing.T) {
	for _, test := range []struct {
		kind          Kind
		url, git, api string
	}{
		{GitHub, "", "https://github.com", "https://api.github.com"},
		{GitHub, "https://api.github.com/", "https://github.com", "https://api.github.com"},
		{GitHub, "https://acme.ghe.com", "https://acme.ghe.com", "https://api.acme.ghe.com"},
		{GitHub, "https://Forge.example/api/v3/", "https://forge.example", "https://forge.example/api/v3"},
		{GitLab, "", "https://gitlab.com", "https://gitlab.com/api/v4"},
		{
			GitLab, "https://forge.example/gitlab/api/v4",
			"https://forge.example/gitlab", "https://forge.example/gitlab/api/v4",
		},
		{Gitea, "http://forge.example:3000/git/", "http://forge.example:3000/git", "http://forge.example:3000/git/api/v1"},
	} {
		client, err := New(Config{Kind: test.kind, URL: test.url})
		if err != nil {
			t.Fatal(err)
		}
		git, api := client.GitURL(someRepository), client.transport.api.String()
		if git != test.git+"/acme/charts.git" || api != test.api {
			t.Errorf("%s at %q: git at %s, the API at %s", test.kind, test.url, git, api)
		}
	}
}

func TestBadConfigIsRefusedWithoutItsSecret(t *testing.T) {
	for want, config := range map[string]Config{
		"choose github, gitlab or gitea":    {Kind: "svn"},
		"give --url":                        {Kind: Gitea},
		"must start with https://":          {Kind: Gitea, URL: "secret@forge.example:acme"},
		"the token comes from GITLAB_TOKEN": {Kind: GitLab, URL: "https://me:secret@forge.example"},
		"holds a space":                     {Kind: GitHub, Token: "secret\nHost: elsewhere"},
	} {
		if _, err := New(config); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWithoutTokens(t *testing.T) {
	got := WithoutTokens([]string{"GITHUB_TOKEN=a", "HOME=/home/me", "GH_TOKEN=b", "GITLAB_TOKEN=c", "GITEA_TOKEN=d"})
	if !slices.Equal(got, []string{"HOME=/home/me"}) {
		t.Errorf("got %q", got)
	}
}

func TestRepositoriesThatTakeNoPullRequest(t *testing.T) {
	for _, test := range []struct {
		kind        Kind
		reply, want string
	}{
		{GitHub, ``, ""},
		{GitHub, `"disabled": true`, "disabled"},
		{GitHub, `"has_pull_requests": false`, "pull requests are turned off"},
		{GitLab, `"marked_for_deletion_on": null`, ""},
		{GitLab, `"marked_for_deletion_on": "2030-01-01"`, "marked for deletion"},
		{GitLab, `"merge_requests_access_level": "disabled"`, "merge requests are turned off"},
		{Gitea, `"has_pull_requests": true, "mirror": true`, "a mirror"},
		{Gitea, `"has_pull_requests": false`, "pull requests are turned off"},
	} {
		client, _ := scripted(t, test.kind, answer{200, test.reply, nil})
		if repo, err := client.Repository(t.Context(), someRepository.Name); err != nil || repo.Unusable != test.want {
			t.Errorf("%s, {%s}: got %q and %v, want %q", test.kind, test.reply, repo.Unusable, err, test.want)
		}
	}
}

func TestCollaboratorsOnly(t *testing.T) {
	const policy = `"pull_request_creation_policy": "collaborators_only"`
	for reply, want := range map[string]bool{
		`"pull_request_creation_policy": "all"`: false,
		policy:                                  true,
		policy + `, "permissions": {"pull": true, "push": false}`:  true,
		policy + `, "permissions": {"pull": true, "push": true}`:   false,
		policy + `, "permissions": {"pull": false, "push": false}`: false,
	} {
		client, _ := scripted(t, GitHub, answer{200, reply, nil})
		if repo, err := client.Repository(t.Context(), someRepository.Name); err != nil || repo.CollaboratorsOnly != want {
			t.Errorf("{%s}: got %v and %v, want %v", reply, repo.CollaboratorsOnly, err, want)
		}
	}
}

func TestEachForgeHasItsOwnOrderOfTemplates(t *testing.T) {
	const (
		root, docs    = "pull_request_template.md", "docs/pull_request_template.md"
		hub, tea, lab = ".github/PULL_REQUEST_TEMPLATE.md", ".gitea/" + root, ".gitlab/merge_request_templates/Default.md"
	)
	for _, test := range []struct {
		kind  Kind
		files []string
		want  string
	}{
		{GitHub, []string{lab, tea, docs, root, hub}, hub},
		{GitHub, []string{lab, tea, docs, root}, root},
		{GitHub, []string{lab, tea}, ""},
		{GitLab, []string{hub, root, lab}, lab},
		{GitLab, []string{hub, root, tea}, ""},
		{Gitea, []string{lab, hub, tea, root}, root},
		{Gitea, []string{lab, hub, tea}, tea},
		{Gitea, []string{lab, docs, "Pull_Request_Template.md"}, ""},
		{Gitea, []string{hub, ".gitea/pull_request_template.yaml"}, ""},
	} {
		client, _ := scripted(t, test.kind)
		if got := client.Template(test.files); got != test.want {
			t.Errorf("%s, of %q: got %q, want %q", test.kind, test.files, got, test.want)
		}
	}
}
