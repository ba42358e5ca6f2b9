package upgrade

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

func deployment(object field) []change.Path {
	// The server has filled in rollingUpdate. Helm 4 leaves that there, and Recreate forbids it.
	strategy := object.at("spec.strategy")
	way := strategy.at("type")
	_, isNamed := mapping(strategy.now)["rollingUpdate"] // Not even a null takes it out.
	isLeft := strategy.at("rollingUpdate").old == nil || isNamed
	refused := way.when(way.old != "Recreate" && way.now == "Recreate" && isLeft)
	// This version let the selector change, as did the group extensions.
	if object.at("apiVersion").now == "apps/v1beta1" {
		return refused
	}
	return append(refused, object.changesIn("spec.selector")...)
}

func statefulSet(object field) []change.Path {
	// Where it chose the type, the server has filled in rollingUpdate, which OnDelete forbids.
	strategy := object.at("spec.updateStrategy")
	way := strategy.at("type")
	refused := way.when(way.old == nil && way.now == "OnDelete" && strategy.at("rollingUpdate").old == nil)
	return append(refused, object.at("spec").changesBut("replicas", "ordinals", "template", "updateStrategy",
		"minReadySeconds", "revisionHistoryLimit", "persistentVolumeClaimRetentionPolicy",
		"volumeClaimTemplates.*.apiVersion", "volumeClaimTemplates.*.kind")...)
}

func job(object field) []change.Path {
	spec := object.at("spec")
	refused := spec.changesIn("selector", "completionMode", "podFailurePolicy", "successPolicy", "backoffLimitPerIndex",
		"managedBy")
	count := spec.at("completions")
	now, isSet := count.now.(float64)
	isElastic := spec.at("completionMode").both("Indexed") && isSet && spec.at("parallelism").now == now
	if !isElastic {
		refused = append(refused, count.changes()...)
	}
	template := spec.at("template")
	if spec.at("manualSelector").old != true {
		// The server has added labels of its own, which go with the mapping that holds them.
		refused = slices.Concat(refused, template.losesKey("metadata"), template.at("metadata").losesKey("labels"))
	}
	if spec.at("suspend").old != true {
		return append(refused, template.changes()...)
	}
	// A Job that was made suspended may still be labelled, annotated and told where to run.
	metadata := template.at("metadata")
	for _, key := range metadata.keys() {
		if key != "labels" && key != "annotations" {
			refused = append(refused, metadata.child(key).changes()...)
		}
	}
	return slices.Concat(refused, podAffinities(template.at("spec")), template.changesBut("metadata",
		"spec.nodeSelector", "spec.tolerations", "spec.affinity", "spec.schedulingGates"))
}

// losesKey returns the path of a key that only the old manifest has, even if that is empty.
func (f field) losesKey(key string) []change.Path {
	return f.child(key).when(mapping(f.old)[key] != nil && mapping(f.now)[key] == nil)
}

// podAffinities returns the changes in a pod's affinity other than its node affinity.
func podAffinities(spec field) []change.Path {
	return spec.changesIn("affinity.podAffinity", "affinity.podAntiAffinity")
}

func pod(object field) []change.Path {
	spec := object.at("spec")
	mutable := []string{
		"containers.*.image", "initContainers.*.image", "activeDeadlineSeconds", "tolerations", "schedulingGates",
	}
	deadline, gates := spec.at("activeDeadlineSeconds"), spec.at("schedulingGates")
	refused := slices.Concat(
		deadline.when(isExtended(deadline)),
		tolerations(spec.at("tolerations")),
		gates.when(!gates.reversed().keepsItems()),
		lostToken(spec),
		appArmor(object.at("metadata.annotations")),
	)
	if isGated := gates.old != nil; isGated {
		mutable, refused = append(mutable, "nodeSelector", "affinity"), append(refused, narrowed(spec)...)
	}
	return append(refused, spec.changesBut(mutable...)...)
}

// lostToken refuses the loss of a list, even an empty one, to which the server has added the account's token.
func lostToken(spec field) []change.Path {
	if spec.at("automountServiceAccountToken").old == false {
		return nil
	}
	refused := spec.losesKey("volumes")
	for _, containers := range []field{spec.at("containers"), spec.at("initContainers")} {
		if containers.isListOfOneLength() {
			for i, old := range list(containers.old) {
				refused = append(refused, containers.item(old, list(containers.now)[i]).losesKey("volumeMounts")...)
			}
		}
	}
	return refused
}

// isExtended reports whether a deadline is put off or lifted.
func isExtended(deadline field) bool {
	old, wasSet := deadline.old.(float64)
	now, isSet := deadline.now.(float64)
	return wasSet && (!isSet || now > old)
}

// tolerations refuses the loss of one. New ones are welcome, and each may last for another time.
func tolerations(f field) []change.Path { return f.when(!f.keepsItems("tolerationSeconds")) }

// keepsItems reports whether each old item of a list is among the new ones, these fields of it aside.
func (f field) keepsItems(aside ...string) bool {
	for _, old := range list(f.old) {
		isSame := func(now any) bool { return len(f.item(old, now).changesBut(aside...)) == 0 }
		if !slices.ContainsFunc(list(f.now), isSame) {
			return false
		}
	}
	return true
}

func (f field) reversed() field {
	f.old, f.now = f.now, f.old
	return f
}

// appArmor refuses any change to the annotations that name a container's AppArmor profile.
func appArmor(annotations field) []change.Path {
	var refused []change.Path
	for _, key := range annotations.keys() {
		if strings.HasPrefix(key, "container.apparmor.security.beta.kubernetes.io/") {
			refused = append(refused, annotations.child(key).changes()...)
		}
	}
	return refused
}

// narrowed checks a pod that waits at a scheduling gate. It may come to fit fewer nodes, but no others.
func narrowed(spec field) []change.Path {
	refused := podAffinities(spec)
	selector := spec.at("nodeSelector")
	for key := range mapping(selector.old) {
		refused = append(refused, selector.child(key).changes()...)
	}
	terms := spec.at("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms")
	if terms.old == nil {
		return refused
	}
	if !terms.isListOfOneLength() {
		return append(refused, terms.path)
	}
	for i, old := range list(terms.old) {
		term := terms.item(old, list(terms.now)[i])
		expressions, fields := term.at("matchExpressions"), term.at("matchFields")
		fitsNoNode := expressions.old == nil && fields.old == nil
		for _, demands := range []field{expressions, fields} {
			// Demands may be added at the end.
			if added := len(list(demands.now)) - len(list(demands.old)); added > 0 && !fitsNoNode {
				demands.now = unlessZero(list(demands.now)[:len(list(demands.old))])
			}
			refused = append(refused, demands.changes()...)
		}
	}
	return refused
}
