package namespaces

import (
	"path"
	"slices"
	"strings"
	"sync"

	"chartmod/rewrite"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A Scope says whether an object lives in a namespace.
type Scope int

// The scopes.
const (
	Unknown Scope = iota
	Namespaced
	Cluster
	Mixed // a condition or a caller decides, as between Role and ClusterRole
)

// A kind is one `kind:` of an object.
type kind struct {
	key   *outline.Site
	name  string // "" where the chart computes it
	scope Scope
}

// wellKnown lists, by API group, custom resources that live in a namespace and that many charts write.
var wellKnown = map[string]string{
	"monitoring.coreos.com": "ServiceMonitor PodMonitor Probe PrometheusRule ScrapeConfig AlertmanagerConfig",
	"cert-manager.io":       "Certificate Issuer",
	"certmanager.k8s.io":    "Certificate Issuer",
	"autoscaling.k8s.io":    "VerticalPodAutoscaler",
	"route.openshift.io":    "Route",
	"keda.sh":               "ScaledObject TriggerAuthentication",
	"external-secrets.io":   "ExternalSecret SecretStore",
	"cilium.io":             "CiliumNetworkPolicy",
	"networking.istio.io":   "Gateway VirtualService DestinationRule ServiceEntry Sidecar EnvoyFilter",
	"traefik.io":            "IngressRoute IngressRouteTCP Middleware",

	"gateway.networking.k8s.io": "Gateway HTTPRoute GRPCRoute TCPRoute TLSRoute UDPRoute ReferenceGrant",
}

// builtIn has the scopes of Kubernetes' own kinds by name alone, as a helper often picks the apiVersion.
var builtIn = sync.OnceValue(func() map[string]Scope {
	scopes := map[string]Scope{}
	for _, version := range []kube.Version{15, 34} { // One of the two serves each kind that charts write.
		for _, api := range version.APIKinds() {
			name := path.Base(api)
			if namespaced, _ := kube.Namespaced(path.Dir(api), name); namespaced {
				scopes[name] = Namespaced
			} else {
				scopes[name] = Cluster
			}
		}
	}
	return scopes
})

// shippedScopes returns the scopes that the CRDs among some objects declare, by GROUP/KIND.
func shippedScopes(metadata []*outline.Site) map[string]Scope {
	text := func(site *outline.Site, keys ...string) string {
		for _, key := range keys {
			found := site.Keys(key)
			if len(found) != 1 {
				return ""
			}
			site = found[0]
		}
		return site.Text()
	}
	declared := map[string]Scope{"Namespaced": Namespaced, "Cluster": Cluster}
	scopes := map[string]Scope{}
	for _, key := range metadata {
		if top := key.Parent; text(top, "kind") == "CustomResourceDefinition" {
			name := text(top, "spec", "group") + "/" + text(top, "spec", "names", "kind")
			scopes[name] = declared[text(top, "spec", "scope")]
		}
	}
	return scopes
}

func kindOf(pass *rewrite.Pass, key *outline.Site, shipped map[string]Scope) kind {
	k := kind{key: key, name: key.Text()}
	isComputed := strings.Contains(k.name, outline.Hole) || !isOneText(key)
	if isComputed {
		k.name = ""
		if len(key.Children) == 1 && key.Children[0].Print.Path() != nil {
			k.name, _ = pass.Default(key.Children[0].Print.Path()).(string)
		}
	}
	apiVersion := outline.Hole
	if versions := together(key, "apiVersion"); len(versions) > 0 {
		apiVersion = versions[0].Text()
	}
	switch k.scope = scopeOf(apiVersion, k.name, shipped); {
	case !isComputed:
	case holdsPods(key):
		k.scope = Namespaced
	case k.scope == Cluster || hasClusterTwin(k.name):
		k.scope = Unknown // A user may choose the kind of the other scope.
	}
	return k
}

func hasClusterTwin(name string) bool { return strings.HasPrefix(name, "Role") || name == "Issuer" }

// isOneText reports whether no tag stands in a key's value, as one does in `kind: {{ if x }}Cluster{{ end }}Role`.
func isOneText(key *outline.Site) bool { return key.File.LineEnd(key.Offset) <= key.Node.End }

func scopeOf(apiVersion, name string, shipped map[string]Scope) Scope {
	group, _, _ := strings.Cut(apiVersion, "/")
	anyGroup := strings.Contains(group, outline.Hole)
	if scope := builtIn()[name]; scope != Unknown && (anyGroup || kube.BuiltIn(apiVersion)) {
		return scope
	}
	if scope := shipped[group+"/"+name]; scope != Unknown {
		return scope
	}
	for known, names := range wellKnown {
		if (anyGroup || group == known) && slices.Contains(strings.Fields(names), name) {
			return Namespaced
		}
	}
	switch {
	case slices.ContainsFunc(kube.PodsOf(name), func(p kube.PodPlace) bool { return p.In(apiVersion) }):
		return Namespaced
	case name != "Cluster" && strings.HasPrefix(name, "Cluster"), name == "List", name == "SecurityContextConstraints":
		return Cluster
	}
	return Unknown
}

func commonScope(kinds []kind) Scope {
	scope := kinds[0].scope
	for _, k := range kinds {
		if k.scope == Unknown {
			return Unknown
		} else if k.scope != scope {
			scope = Mixed
		}
	}
	return scope
}
