package forge

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// A Kind names a forge's software.
type Kind string

// The kinds of forge.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
	Gitea  Kind = "gitea"
)

// traits are what differs between forges, other than their APIs.
type traits struct {
	defaultURL     string
	apiPath        string
	tokenVariables []string
	gitUser        string // goes with the token in git's basic authentication
	bodyLimit      int
	writeInterval  time.Duration
	pullSign       string
	pullRefs       string
	sharesForks    bool
	templates      templates
}

var kinds = map[Kind]traits{
	GitHub: {
		defaultURL: "https://github.com", apiPath: "/api/v3", tokenVariables: []string{"GITHUB_TOKEN", "GH_TOKEN"},
		gitUser: "x-access-token", bodyLimit: 65536, writeInterval: time.Second, pullSign: "#", pullRefs: "refs/pull",
		sharesForks: true, templates: gitHubTemplates,
	},
	GitLab: {
		defaultURL: "https://gitlab.com", apiPath: "/api/v4", tokenVariables: []string{"GITLAB_TOKEN"},
		gitUser: "oauth2", bodyLimit: 1_000_000, writeInterval: time.Second, pullSign: "!", pullRefs: "refs/merge-requests",
		templates: gitLabTemplates,
	},
	// Gitea states no limit; this is what a MySQL TEXT column holds.
	Gitea: {
		apiPath: "/api/v1", tokenVariables: []string{"GITEA_TOKEN"},
		gitUser: "oauth2", bodyLimit: 65535, writeInterval: 100 * time.Millisecond, pullSign: "#", pullRefs: "refs/pull",
		templates: giteaTemplates,
	},
}

// TokenVariables returns the environment variables that may hold a token for
// this kind of forge, the preferred one first.
func (k Kind) TokenVariables() []string { return kinds[k].tokenVariables }

// WithoutTokens returns environ without the token of any forge.
func WithoutTokens(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		for _, kind := range kinds {
			if slices.Contains(kind.tokenVariables, strings.ToUpper(name)) {
				return true
			}
		}
		return false
	})
}

// A Config says which forge to talk to, and how.
type Config struct {
	Kind  Kind
	URL   string // the web address or the API's; "" for github.com or gitlab.com
	Token string // "" reads public repositories
	// WriteInterval is the least time between two writes; 0 is the forge's default.
	WriteInterval time.Duration
	// Waiting, where set, is told of each wait for a rate limit or a retry.
	Waiting func(reason string, wait time.Duration)
	// Sleep replaces the timer, for tests.
	Sleep func(context.Context, time.Duration) error
}

// A Client is a Forge, and what git needs to reach the same one.
type Client struct {
	Forge
	traits    traits
	web       string
	transport *transport
}

// New checks the config. It sends no request.
func New(config Config) (*Client, error) {
	kind, ok := kinds[config.Kind]
	if !ok {
		return nil, fmt.Errorf("unknown forge %q: choose github, gitlab or gitea", config.Kind)
	}
	if strings.ContainsFunc(config.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the token holds a space or a character that no token has")
	}
	web, api, err := addresses(config.Kind, cmp.Or(config.URL, kind.defaultURL))
	if err != nil {
		return nil, err
	}
	config.WriteInterval = cmp.Or(config.WriteInterval, kind.writeInterval)
	client := &Client{traits: kind, web: web.String(), transport: newTransport(config, api)}
	httpClient := &http.Client{Transport: client.transport, CheckRedirect: checkRedirect}
	switch config.Kind {
	case GitHub:
		client.Forge, err = newGitHub(api.String(), httpClient)
	case GitLab:
		client.Forge, err = newGitLab(api.String(), httpClient, client.Sleep)
	case Gitea:
		client.Forge = &giteaForge{url: client.web, http: httpClient, sleep: client.Sleep}
	}
	return client, err
}

// addresses returns where a forge serves git and where its API, given either.
// Its errors do not quote the address, which may hold a password.
func addresses(kind Kind, address string) (web, api url.URL, err error) {
	if address == "" {
		return web, api, fmt.Errorf("%s has no default address: give --url", kind)
	}
	parsed, err := url.Parse(address)
	switch isWeb := err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http"); {
	case !isWeb || parsed.Host == "":
		return web, api, errors.New("--url must start with https:// or http://, and name a host")
	case parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "":
		return web, api, fmt.Errorf("--url must hold no user, password or query: the token comes from %s",
			kind.TokenVariables()[0])
	}
	web = url.URL{Scheme: parsed.Scheme, Host: strings.ToLower(parsed.Host)}
	web.Path = strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), kinds[kind].apiPath)
	api = web
	host := strings.TrimPrefix(web.Host, "api.")
	if hostedByGitHub := host == "github.com" || strings.HasSuffix(host, ".ghe.com"); kind == GitHub && hostedByGitHub {
		return url.URL{Scheme: "https", Host: host}, url.URL{Scheme: "https", Host: "api." + host}, nil
	}
	api.Path += kinds[kind].apiPath
	return web, api, nil
}

// checkRedirect stops net/http from turning a redirected write into a GET,
// whose success would pass for the write's.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if next.Method != via[0].Method || len(via) >= 5 {
		return errors.New("the forge redirects this request: check --url")
	}
	return nil
}

// GitURL returns the address to clone and push to. It is built from the
// user's own address: one from a reply could send the token elsewhere.
func (c *Client) GitURL(repo Repository) string { return c.web + "/" + repo.Name + ".git" }

// GitHeader returns the HTTP header that authenticates git, or "" without a token.
func (c *Client) GitHeader() string {
	if c.transport.Token == "" {
		return ""
	}
	return "Authorization: Basic " + c.basicCredentials()
}

func (c *Client) basicCredentials() string {
	return base64.StdEncoding.EncodeToString([]byte(c.traits.gitUser + ":" + c.transport.Token))
}

// Redact removes the token from text, as a server may echo it in an error.
func (c *Client) Redact(text string) string {
	if c.transport.Token == "" {
		return text
	}
	return strings.NewReplacer(c.basicCredentials(), "[token]", c.transport.Token, "[token]").Replace(text)
}

// BodyLimit returns how many bytes a pull request's body may have.
func (c *Client) BodyLimit() int { return c.traits.bodyLimit }

// SharesForks reports whether a user has one fork for a whole network: a
// repository, its forks, and theirs. A request for a second one returns the first.
func (c *Client) SharesForks() bool { return c.traits.sharesForks }

// Link returns the Markdown that links a pull request of the same repository.
func (c *Client) Link(number int64) string { return fmt.Sprint(c.traits.pullSign, number) }

// PullRef returns the git ref at which the forge keeps a pull request's last commit.
func (c *Client) PullRef(number int64) string {
	return fmt.Sprintf("%s/%d/head", c.traits.pullRefs, number)
}

// Pace waits until the next write is due, for a write that git makes.
func (c *Client) Pace(ctx context.Context) error { return c.transport.pace(ctx) }

// Sleep waits, unless ctx ends first.
func (c *Client) Sleep(ctx context.Context, wait time.Duration) error {
	return c.transport.Sleep(ctx, wait)
}
