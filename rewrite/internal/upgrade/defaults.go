package upgrade

import (
	"maps"
	"strings"
)

// constants are the defaults that the server gives fields that cannot change, by Go type and field.
var constants = map[string]any{
	"PodSpec.dnsPolicy":                     "ClusterFirst",
	"PodSpec.restartPolicy":                 "Always",
	"PodSpec.schedulerName":                 "default-scheduler",
	"PodSpec.securityContext":               map[string]any{},
	"PodSpec.terminationGracePeriodSeconds": 30.0,

	"Container.terminationMessagePath":   "/dev/termination-log",
	"Container.terminationMessagePolicy": "File",
	"ContainerPort.protocol":             "TCP",
	"ObjectFieldSelector.apiVersion":     "v1",
	"ResourceFieldSelector.divisor":      "0",

	"GRPCAction.service":     "",
	"HTTPGetAction.path":     "/",
	"HTTPGetAction.scheme":   "HTTP",
	"Probe.failureThreshold": 3.0,
	"Probe.periodSeconds":    10.0,
	"Probe.successThreshold": 1.0,
	"Probe.timeoutSeconds":   1.0,

	"ConfigMapVolumeSource.defaultMode":               float64(0o644),
	"DownwardAPIVolumeSource.defaultMode":             float64(0o644),
	"ProjectedVolumeSource.defaultMode":               float64(0o644),
	"SecretVolumeSource.defaultMode":                  float64(0o644),
	"ServiceAccountTokenProjection.expirationSeconds": 3600.0,
	"HostPathVolumeSource.type":                       "",

	"AzureDiskVolumeSource.cachingMode":          "ReadWrite",
	"AzureDiskVolumeSource.fsType":               "ext4",
	"AzureDiskVolumeSource.kind":                 "Shared",
	"AzureDiskVolumeSource.readOnly":             false,
	"ISCSIPersistentVolumeSource.iscsiInterface": "default",
	"ISCSIVolumeSource.iscsiInterface":           "default",
	"RBDPersistentVolumeSource.keyring":          "/etc/ceph/keyring",
	"RBDPersistentVolumeSource.pool":             "rbd",
	"RBDPersistentVolumeSource.user":             "admin",
	"RBDVolumeSource.keyring":                    "/etc/ceph/keyring",
	"RBDVolumeSource.pool":                       "rbd",
	"RBDVolumeSource.user":                       "admin",

	"PersistentVolumeClaimSpec.volumeMode": "Filesystem",
	"PersistentVolumeClaimStatus.phase":    "Pending",
	"PersistentVolumeSpec.volumeMode":      "Filesystem",

	"CSIDriverSpec.attachRequired":                  true,
	"CSIDriverSpec.volumeLifecycleModes":            []any{"Persistent"},
	"CustomResourceDefinitionSpec.scope":            "Namespaced",
	"DeviceSubRequest.allocationMode":               "ExactCount",
	"DeviceSubRequest.count":                        1.0,
	"ExactDeviceRequest.allocationMode":             "ExactCount",
	"ExactDeviceRequest.count":                      1.0,
	"JobSpec.completionMode":                        "NonIndexed",
	"JobSpec.parallelism":                           1.0,
	"PodFailurePolicyOnPodConditionsPattern.status": "True",
	"PriorityClass.preemptionPolicy":                "PreemptLowerPriority",
	"RoleRef.apiGroup":                              "rbac.authorization.k8s.io",
	"Secret.type":                                   "Opaque",
	"ServiceSpec.type":                              "ClusterIP",
	"StatefulSetSpec.podManagementPolicy":           "OrderedReady",
	"StorageClass.reclaimPolicy":                    "Delete",
	"StorageClass.volumeBindingMode":                "Immediate",
}

// defaulted returns what the server holds in a field, which is named as in constants, before and after the update.
func defaulted(name string, f field) (old, now any) {
	if constant, has := constants[name]; has {
		return or(f.old, constant), or(f.now, constant)
	}
	switch name {
	case "Container.imagePullPolicy":
		return f.derived(pullPolicy)
	case "DaemonSetSpec.selector", "DeploymentSpec.selector", "ReplicaSetSpec.selector", "StatefulSetSpec.selector":
		return f.derived(impliedSelector)
	case "JobSpec.completions":
		return completions(f)
	case "PodSpec.serviceAccountName", "PodSpec.serviceAccount":
		return account(f)
	case "Volume.emptyDir":
		return f.derived(emptyDir)
	}
	if f.inPod() {
		return podDefaulted(name, f)
	}
	return f.old, f.now
}

// podDefaulted adds what a Pod gets, and the template of one does not.
func podDefaulted(name string, f field) (old, now any) {
	switch name {
	case "ContainerPort.hostPort":
		if f.root().at("spec.hostNetwork").both(true) {
			return f.derived(func(port map[string]any) any { return port["containerPort"] })
		}
	case "PodSpec.enableServiceLinks":
		return or(f.old, true), or(f.now, true)
	case "PodSpec.preemptionPolicy":
		return f.admitted("PreemptLowerPriority")
	case "PodSpec.priority":
		return f.admitted(0.0)
	case "ResourceRequirements.requests":
		return requests(f)
	}
	return f.old, f.now
}

// derived applies a default that follows from the fields beside this one. If neither manifest has the field, it
// keeps its first value, whatever becomes of those.
func (f field) derived(from func(parent map[string]any) any) (old, now any) {
	if f.both(nil) {
		return nil, nil
	}
	return or(f.old, from(mapping(f.parent.old))), or(f.now, from(mapping(f.parent.now)))
}

// admitted applies a default that is given when the object is created. The field keeps its value when it is left out.
func (f field) admitted(value any) (old, now any) {
	old = or(f.old, value)
	return old, or(f.now, old)
}

func pullPolicy(container map[string]any) any {
	image, _ := container["image"].(string)
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	if tag == "latest" || !hasTag && !hasDigest {
		return "Always"
	}
	return "IfNotPresent"
}

// impliedSelector is the selector of a workload that was made without one, as the first beta versions allowed.
func impliedSelector(spec map[string]any) any {
	return map[string]any{"matchLabels": mapping(mapping(spec["template"])["metadata"])["labels"]}
}

// completions is 1 in a Job that reaches the server without parallelism. An update does that only if it takes
// parallelism out, as the installed Job has one in any case.
func completions(f field) (old, now any) {
	parallelism := f.parent.written("parallelism")
	old, now = f.old, f.now
	if parallelism.old == nil {
		old = or(old, 1.0)
	} else if parallelism.now == nil {
		now = or(now, 1.0)
	}
	if f.old == nil {
		now = or(now, old)
	}
	return old, now
}

// emptyDir is the source of a volume that names none.
func emptyDir(volume map[string]any) any {
	for key, value := range volume {
		if key != "name" && value != nil {
			return nil
		}
	}
	return map[string]any{}
}

// account gives both spellings of a pod's service account the one value that the server copies between them. So
// leaving one out changes nothing, as the other brings it back.
func account(f field) (old, now any) {
	name, alias := f.parent.written("serviceAccountName"), f.parent.written("serviceAccount")
	old = or(name.old, alias.old)
	if f.inPod() {
		old = or(old, "default")
	}
	patched := func(spelling field) any {
		if spelling.both(nil) {
			return old
		}
		return spelling.now
	}
	return old, or(patched(name), patched(alias))
}

// requests adds, for each limit without a request, a request of the same size.
func requests(f field) (old, now any) {
	limits := f.parent.written("limits")
	filled := func(limits, requests any) any {
		all := map[string]any{}
		maps.Copy(all, mapping(limits))
		maps.Copy(all, mapping(requests))
		return unlessZero(all)
	}
	return filled(limits.old, f.old), filled(limits.now, f.now)
}

func (f field) root() field {
	for f.parent != nil {
		f = *f.parent
	}
	return f
}

func (f field) inPod() bool { return f.root().of.Name() == "Pod" }

// or returns the value, unless there is none.
func or(value, otherwise any) any {
	if value == nil {
		return otherwise
	}
	return value
}
