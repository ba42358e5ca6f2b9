package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// remoteSettings give git the header that holds the token, for url alone. Settings
// for one URL do not follow a rewrite by url.insteadOf, but they would follow a redirect.
func remoteSettings(ctx context.Context, dir, url, authorization string) []setting {
	settings := []setting{{"http." + url + ".followRedirects", "false"}}
	if authorization == "" {
		return settings
	}
	// Git sends the extra headers of all its config, and a forge refuses a second
	// Authorization. An empty value drops them all, so those that a proxy may need are given again.
	for _, header := range slices.Concat([]string{""}, otherHeaders(ctx, dir, url), []string{authorization}) {
		settings = append(settings, setting{"http." + url + ".extraHeader", header})
	}
	// The empty helper keeps a refused token from being replaced by whatever else the user has stored.
	return append(settings, setting{"credential." + url + ".helper", ""})
}

// otherHeaders returns the extra headers that the user's git config has for url, but for Authorization.
func otherHeaders(ctx context.Context, dir, url string) (headers []string) {
	// Git exits with 1 where there is no such key. A broken config fails the call that follows.
	list := gitCall{dir: dir, args: []string{"config", "--null", "--get-regexp", `^http\.(.*\.)?extraheader$`}}
	entries, _ := list.run(ctx)
	for entry := range strings.SplitSeq(entries, "\x00") {
		key, header, _ := strings.Cut(entry, "\n")
		name, _, _ := strings.Cut(header, ":")
		switch {
		case key == "" || strings.EqualFold(strings.TrimSpace(name), "Authorization") || !applies(ctx, dir, key, url):
		case header == "":
			headers = nil
		default:
			headers = append(headers, header)
		}
	}
	return headers
}

// applies asks git whether a key such as http.https://*.example.com.extraheader holds for url.
// Git answers only for the best match of a key, so the question is put in a section that has no other.
func applies(ctx context.Context, dir, key, url string) bool {
	scope := strings.TrimSuffix(strings.TrimPrefix(key, "http."), "extraheader")
	_, err := gitCall{
		dir:      dir,
		args:     []string{"config", "--get-urlmatch", "chartmod.applies", url},
		settings: []setting{{fmt.Sprintf("chartmod.%sapplies", scope), "true"}},
	}.run(ctx)
	return err == nil
}
