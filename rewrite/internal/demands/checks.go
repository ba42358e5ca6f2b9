package demands

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// restarts demands one of these restart policies of the pod spec at a path. The default is Always.
func restarts(path string, policies ...string) check {
	return func(n *node) {
		policy := n.at(path).child("restartPolicy")
		if policy.isSet() {
			policy.mustBeAmong(policies)
		} else if policy.parent.mapping() != nil && !slices.Contains(policies, "Always") {
			policy.report(Missing, "is required, and must be "+either(policies), policies...)
		}
	}
}

func selectsItsPods(spec *node) {
	selector := spec.child("selector")
	wanted := selector.child("matchLabels")
	isEmpty := len(wanted.mapping()) == 0 && !selector.child("matchExpressions").isSet()
	if isEmpty && selector.isMapping() && wanted.isMapping() {
		selector.report(Selector, "is required, and must name labels of the pod template")
	}
	selectorMatches(spec)
}

func selectorMatches(spec *node) {
	wanted, labels := spec.at("selector.matchLabels"), spec.at("template.metadata.labels")
	if !labels.isMapping() {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(wanted.mapping())) {
		want := wanted.child(key)
		if _, has := labels.mapping()[key]; !has {
			want.report(Selector, "is not among the labels of the pod template")
		} else if got := labels.child(key); want.isText() && got.isText() && want.text() != got.text() {
			want.report(Selector, fmt.Sprintf("is %q, but the pod template has %q", want.text(), got.text()))
		}
	}
	for _, expression := range spec.at("selector.matchExpressions").items() {
		if excludes(expression, labels) {
			expression.report(Selector, "does not match the labels of the pod template")
		}
	}
}

// excludes reports whether an item of matchExpressions rules out a pod with these labels.
func excludes(expression, labels *node) bool {
	key, values := expression.child("key").text(), expression.child("values").items()
	_, has := labels.mapping()[key]
	isListed := has && slices.ContainsFunc(values, func(v *node) bool { return v.text() == labels.child(key).text() })
	switch operator := expression.child("operator").text(); {
	case key == "":
		return false
	case operator == "In":
		return len(values) > 0 && !isListed
	case operator == "NotIn":
		return isListed
	default:
		return operator == "Exists" && !has || operator == "DoesNotExist" && has
	}
}

// manualSelector checks a Job that chooses its pods itself. Any other gets its selector from the server.
func manualSelector(spec *node) {
	if spec.child("manualSelector").value == true {
		required("selector")(spec)
		selectorMatches(spec)
	}
}

func comparesWithValues(requirement *node) {
	if slices.Contains([]string{"In", "NotIn", "Gt", "Lt"}, requirement.child("operator").text()) {
		required("values")(requirement)
	}
}

func doesNotRoll(strategy *node) {
	if rolling := strategy.child("rollingUpdate"); rolling.isSet() {
		rolling.report(Conflict, "may not be set where the type is "+strategy.child("type").text())
	}
}

// mountsHaveVolumes demands of a pod that its volumes have unique names, and that each mount has one of them.
func mountsHaveVolumes(pod *node) {
	volumes, claims := pod.child("volumes"), claimNames(pod)
	if _, isList := volumes.value.([]any); !isList && volumes.value != nil {
		return
	}
	names := slices.Clone(claims)
	for _, volume := range volumes.items() {
		switch name := volume.child("name"); {
		case !volume.isMapping() || !name.isText():
			return // The name that was meant is not known.
		case name.text() == "" || slices.Contains(claims, name.text()):
		case slices.Contains(names, name.text()):
			name.report(Duplicate, fmt.Sprintf("repeats %q, and must be unique", name.text()))
		default:
			names = append(names, name.text())
		}
	}
	for _, container := range slices.Concat(pod.child("containers").items(), pod.child("initContainers").items()) {
		for _, mount := range slices.Concat(container.at("volumeMounts").items(), container.at("volumeDevices").items()) {
			if name := mount.child("name"); name.text() != "" && !slices.Contains(names, name.text()) {
				name.report(NoVolume, fmt.Sprintf("is %q, but the pod has no volume of that name", name.text()), names...)
			}
		}
	}
}

// claimNames returns the volumes that a StatefulSet adds to its pods.
func claimNames(within *node) []string {
	if object := within.root(); object.child("kind").text() == "StatefulSet" {
		return object.at("spec.volumeClaimTemplates").texts("metadata.name")
	}
	return nil
}

func claimsHaveNames(spec *node) {
	for _, claim := range spec.child("volumeClaimTemplates").items() {
		required("metadata.name")(claim)
	}
}

// metricHasSource demands the field that a metric's type names, such as containerResource for ContainerResource.
func metricHasSource(metric *node) {
	if word := metric.child("type").text(); slices.Contains(strings.Fields(metricTypes), word) {
		required(strings.ToLower(word[:1]) + word[1:])(metric)
	}
}

// oneBudget differs from atMostOne in that 0 is a budget too.
func oneBudget(spec *node) {
	if most := spec.child("maxUnavailable"); most.value != nil && spec.child("minAvailable").value != nil {
		most.report(Conflict, "may not be set together with minAvailable")
	}
}

func servicePorts(spec *node) {
	isNone := func(address *node) bool { return address.text() == "None" }
	isHeadless := isNone(spec.child("clusterIP")) || slices.ContainsFunc(spec.child("clusterIPs").items(), isNone)
	if !isHeadless && spec.child("type").text() != "ExternalName" {
		required("ports")(spec)
	}
	ports, seen := spec.child("ports").items(), map[string]bool{}
	for _, port := range ports {
		if name := port.child("name"); len(ports) > 1 && port.isMapping() && !name.isSet() {
			name.report(Missing, "is required where a Service has several ports")
		}
		number := port.child("port")
		address := fmt.Sprintf("%v/%s", number.value, cmp.Or(port.child("protocol").text(), "TCP"))
		if number.isSet() && seen[address] {
			number.report(Duplicate, fmt.Sprintf("repeats %s, and must be unique", address))
		}
		seen[address] = true
	}
}

func namesResources(rule *node) {
	if rule.child("nonResourceURLs").isSet() {
		atMostOne("resources", "nonResourceURLs")(rule)
	} else {
		required("apiGroups", "resources")(rule)
	}
}

// binds demands a roleRef to one of these kinds.
func binds(kinds ...string) check {
	return func(binding *node) {
		required("roleRef")(binding)
		if kind := binding.at("roleRef.kind"); kind.isSet() {
			kind.mustBeAmong(kinds)
		}
	}
}

func accountsHaveNamespaces(binding *node) {
	for _, subject := range binding.child("subjects").items() {
		when("kind", "ServiceAccount", required("namespace"))(subject)
	}
}
