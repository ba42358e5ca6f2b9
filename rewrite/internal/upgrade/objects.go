package upgrade

import (
	"encoding/base64"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"chartmod/rewrite/change"
)

func configMap(object field) []change.Path {
	if object.at("immutable").old != true {
		return nil
	}
	return object.changesIn("immutable", "data", "binaryData")
}

func secret(object field) []change.Path {
	if object.at("immutable").old != true {
		return object.changesIn("type")
	}
	refused := object.changesIn("type", "immutable")
	data, texts := object.at("data"), object.at("stringData")
	for _, key := range slices.Concat(data.keys(), texts.keys()) {
		stored, text := data.child(key), texts.child(key)
		// The server writes stringData into data and forgets it. So a key that leaves stringData stays as it was.
		isForgotten := text.now == nil && stored.both(nil)
		stored.old, stored.now = or(encoded(text.old), stored.old), or(encoded(text.now), stored.now)
		if text.now != nil {
			stored.path = text.path
		}
		refused = append(refused, stored.when(!isForgotten && stored.changed())...)
	}
	return refused
}

// encoded returns a string in base64, and anything else as it is.
func encoded(value any) any {
	if text, isString := value.(string); isString {
		return base64.StdEncoding.EncodeToString([]byte(text))
	}
	return value
}

func service(object field) []change.Path {
	spec := object.at("spec")
	serviceType, address := spec.at("type"), spec.at("clusterIP")
	if serviceType.either("ExternalName") {
		return nil // Such a Service has no address, so the other side's is new or is given up.
	}
	// The server keeps what it has allocated when a manifest leaves it out. A second address may come and go.
	first := spec.at("clusterIPs").first()
	installed := or(address.old, first.old)
	address.old, first.old = installed, installed
	refused := slices.Concat(address.changesUnlessLeftOut(), first.changesUnlessLeftOut())

	staysHeadless := installed == "None" && address.now == nil
	refused = append(refused, serviceType.when(staysHeadless && serviceType.now != "ClusterIP")...)
	if family := spec.at("ipFamilies").first(); family.old != nil && installed != "None" {
		refused = append(refused, family.changesUnlessLeftOut()...)
	}
	// Without a selector a headless Service is given both address families. With one, the cluster must have both.
	selector := spec.at("selector")
	hasBothFamilies := installed == "None" && selector.old == nil && spec.at("ipFamilyPolicy").both(nil)
	refused = append(refused, selector.when(hasBothFamilies && selector.now != nil)...)
	if serviceType.both("LoadBalancer") {
		refused = append(refused, spec.changesIn("loadBalancerClass")...)
		if spec.at("externalTrafficPolicy").both("Local") {
			refused = append(refused, spec.at("healthCheckNodePort").changesUnlessLeftOut()...)
		}
	}
	return refused
}

// first pairs the first items of a list.
func (f field) first() field {
	head := func(value any) any {
		if items := list(value); len(items) > 0 {
			return items[0]
		}
		return nil
	}
	return f.item(head(f.old), head(f.now))
}

func (f field) changesUnlessLeftOut() []change.Path { return f.when(f.now != nil && f.changed()) }

func claim(object field) []change.Path {
	spec := object.at("spec")
	size := spec.at("resources.requests.storage")
	order, valid := size.compareQuantities()
	hasNoClass := spec.at("storageClassName").old == ""
	// Writing an empty name, or taking it out again, would clear the name of the volume that the claim is bound to.
	isUnbound := !reflect.DeepEqual(mapping(spec.old)["volumeName"], mapping(spec.now)["volumeName"])
	// The server copies each spelling of the source into the other. So one that is left out comes back.
	source, alias := spec.at("dataSource"), spec.at("dataSourceRef")
	hadBoth := source.old != nil && alias.old != nil
	source.old, source.now = or(source.old, alias.old), or(source.now, alias.now)
	return slices.Concat(
		source.when(source.changed() && (source.now != nil || hadBoth)),
		spec.at("volumeName").when(isUnbound),
		spec.changesBut("resources.requests.storage", "volumeAttributesClassName", "dataSource", "dataSourceRef"),
		size.when(valid && (order < 0 || order > 0 && hasNoClass)),
		object.at("metadata.annotations").child(corev1.BetaStorageClassAnnotation).changes(),
	)
}

func volume(object field) []change.Path {
	spec := object.at("spec")
	refused := spec.changesIn("volumeMode")
	for _, key := range spec.keys() {
		isSource := fieldType(reflect.TypeFor[corev1.PersistentVolumeSource](), key) != nil
		if isSource {
			refused = append(refused, spec.child(key).changesBut("controllerExpandSecretRef")...)
		}
	}
	// These may be set once.
	for _, once := range []field{spec.at("nodeAffinity"), spec.at("csi.controllerExpandSecretRef")} {
		if once.old != nil {
			refused = append(refused, once.changes()...)
		}
	}
	class := spec.at("volumeAttributesClassName")
	return append(refused, class.when(class.old != nil && class.now == nil)...)
}

// quota refuses other scopes, and takes the same ones in another order.
func quota(object field) []change.Path {
	scopes := object.at("spec.scopes")
	return scopes.when(!scopes.keepsItems() || !scopes.reversed().keepsItems())
}

func definition(object field) []change.Path {
	spec := object.at("spec")
	refused := spec.changesIn("group", "scope", "names.kind", "names.plural")
	// Objects may be stored in the old storage version, so it must stay in the list.
	versions := spec.at("versions")
	for _, old := range list(versions.old) {
		isSame := func(now any) bool { return !versions.item(old, now).at("name").changed() }
		isLost := mapping(old)["storage"] == true && !slices.ContainsFunc(list(versions.now), isSame)
		refused = append(refused, versions.when(isLost)...)
	}
	return refused
}
