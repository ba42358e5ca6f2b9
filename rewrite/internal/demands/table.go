package demands

import (
	"reflect"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A ruleTable has the rules of each struct, by the type of a pointer to it. The words include those that only a
// release later than the default one takes, so that no cluster's own word is called unknown.
type ruleTable map[reflect.Type]rules

var table = sync.OnceValue(func() ruleTable {
	t := ruleTable{}
	for _, addPart := range []func(){t.pods, t.containers, t.volumes, t.workloads, t.network, t.access, t.extensions} {
		addPart()
	}
	return t
})

func add[T any](t ruleTable, words words, checks ...check) {
	t[reflect.TypeFor[*T]()] = rules{words, all(append(checks, wordsOf[T](words)...)...)}
}

const (
	protocols   = "TCP UDP SCTP"
	profiles    = "RuntimeDefault Localhost Unconfined"
	accessModes = "ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod"
	volumeModes = "Filesystem Block"
	metricTypes = "Resource ContainerResource Pods Object External"
)

func (t ruleTable) pods() {
	add[corev1.Pod](t, nil, required("spec"), restarts("spec", "Always", "OnFailure", "Never"))
	add[corev1.PodSpec](t, words{
		"dnsPolicy":        "ClusterFirst ClusterFirstWithHostNet Default None",
		"preemptionPolicy": "PreemptLowerPriority Never",
	}, required("containers"), unique("name", "containers", "initContainers"), mountsHaveVolumes,
		when("dnsPolicy", "None", required("dnsConfig.nameservers")))
	add[corev1.PodSecurityContext](t, words{"fsGroupChangePolicy": "Always OnRootMismatch"})
	hasLocalProfile := when("type", "Localhost", required("localhostProfile"))
	add[corev1.SeccompProfile](t, words{"type": profiles}, required("type"), hasLocalProfile)
	add[corev1.AppArmorProfile](t, words{"type": profiles}, required("type"), hasLocalProfile)
	add[corev1.HostAlias](t, nil, required("ip"))
	add[corev1.Toleration](t, words{"operator": "Equal Exists Lt Gt", "effect": "NoSchedule PreferNoSchedule NoExecute"})
	add[corev1.TopologySpreadConstraint](t, words{"whenUnsatisfiable": "DoNotSchedule ScheduleAnyway"},
		required("maxSkew", "topologyKey", "whenUnsatisfiable"))
	add[corev1.NodeSelector](t, nil, required("nodeSelectorTerms"))
	add[corev1.NodeSelectorRequirement](t, words{"operator": "In NotIn Exists DoesNotExist Gt Lt"},
		required("key", "operator"), comparesWithValues)
	add[metav1.LabelSelectorRequirement](t, words{"operator": "In NotIn Exists DoesNotExist"},
		required("key", "operator"), comparesWithValues)
	add[corev1.PreferredSchedulingTerm](t, nil, required("weight"))
	add[corev1.WeightedPodAffinityTerm](t, nil, required("weight", "podAffinityTerm"))
	add[corev1.PodAffinityTerm](t, nil, required("topologyKey"))
}

func (t ruleTable) containers() {
	add[corev1.Container](t, words{
		"imagePullPolicy":          "Always IfNotPresent Never",
		"terminationMessagePolicy": "File FallbackToLogsOnError",
	}, required("name", "image"), unique("name", "ports"), unique("mountPath", "volumeMounts"))
	add[corev1.ContainerPort](t, words{"protocol": protocols}, required("containerPort"))
	add[corev1.VolumeMount](t, words{"mountPropagation": "None HostToContainer Bidirectional"},
		required("name", "mountPath"), atMostOne("subPath", "subPathExpr"))
	add[corev1.VolumeDevice](t, nil, required("name", "devicePath"))

	add[corev1.EnvVar](t, nil, required("name"), atMostOne("value", "valueFrom"))
	add[corev1.EnvVarSource](t, nil,
		exactlyOne("secretKeyRef", "configMapKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef"))
	add[corev1.SecretKeySelector](t, nil, required("name", "key"))
	add[corev1.ConfigMapKeySelector](t, nil, required("name", "key"))
	add[corev1.ObjectFieldSelector](t, nil, required("fieldPath"))
	add[corev1.ResourceFieldSelector](t, nil, required("resource"))
	add[corev1.EnvFromSource](t, nil, exactlyOne("configMapRef", "secretRef"))
	add[corev1.ConfigMapEnvSource](t, nil, required("name"))
	add[corev1.SecretEnvSource](t, nil, required("name"))

	add[corev1.Probe](t, nil, exactlyOne("httpGet", "tcpSocket", "exec", "grpc"))
	add[corev1.LifecycleHandler](t, nil, exactlyOne("httpGet", "tcpSocket", "exec", "sleep"))
	add[corev1.HTTPGetAction](t, words{"scheme": "HTTP HTTPS"}, required("port"))
	add[corev1.HTTPHeader](t, nil, required("name"))
	add[corev1.TCPSocketAction](t, nil, required("port"))
	add[corev1.GRPCAction](t, nil, required("port"))
	add[corev1.ExecAction](t, nil, required("command"))
}

func (t ruleTable) volumes() {
	add[corev1.Volume](t, nil, required("name"), atMostOne(fieldsOf[corev1.VolumeSource]()...))
	add[corev1.ConfigMapVolumeSource](t, nil, required("name"))
	add[corev1.SecretVolumeSource](t, nil, required("secretName"))
	add[corev1.PersistentVolumeClaimVolumeSource](t, nil, required("claimName"))
	add[corev1.HostPathVolumeSource](t, words{
		"type": "Directory DirectoryOrCreate File FileOrCreate Socket CharDevice BlockDevice",
	}, required("path"))
	add[corev1.NFSVolumeSource](t, nil, required("server", "path"))
	add[corev1.CSIVolumeSource](t, nil, required("driver"))
	add[corev1.EphemeralVolumeSource](t, nil, required("volumeClaimTemplate.spec"))
	add[corev1.ConfigMapProjection](t, nil, required("name"))
	add[corev1.SecretProjection](t, nil, required("name"))
	add[corev1.ServiceAccountTokenProjection](t, nil, required("path"))
	add[corev1.DownwardAPIVolumeFile](t, nil, required("path"), exactlyOne("fieldRef", "resourceFieldRef"))
	add[corev1.KeyToPath](t, nil, required("key", "path"))

	add[corev1.PersistentVolumeClaim](t, nil, required("spec"))
	add[corev1.PersistentVolumeClaimSpec](t, words{"accessModes": accessModes, "volumeMode": volumeModes},
		required("accessModes", "resources.requests.storage"))
	add[corev1.PersistentVolume](t, nil, required("spec"))
	add[corev1.PersistentVolumeSpec](t, words{
		"accessModes": accessModes, "volumeMode": volumeModes, "persistentVolumeReclaimPolicy": "Retain Delete Recycle",
	}, required("accessModes", "capacity.storage"), exactlyOne(fieldsOf[corev1.PersistentVolumeSource]()...))
	add[corev1.VolumeNodeAffinity](t, nil, required("required"))
	add[storagev1.StorageClass](t, words{
		"reclaimPolicy": "Delete Retain", "volumeBindingMode": "Immediate WaitForFirstConsumer",
	}, required("provisioner"))
}

func (t ruleTable) workloads() {
	keepsRunning := all(required("template.spec"), selectsItsPods, restarts("template.spec", "Always"))
	add[appsv1.Deployment](t, nil, required("spec"))
	add[appsv1.DeploymentSpec](t, nil, keepsRunning)
	add[appsv1.DeploymentStrategy](t, words{"type": "RollingUpdate Recreate"}, when("type", "Recreate", doesNotRoll))
	add[appsv1.ReplicaSet](t, nil, required("spec"))
	add[appsv1.ReplicaSetSpec](t, nil, keepsRunning)
	add[corev1.ReplicationController](t, nil, required("spec.template.spec"))
	add[appsv1.DaemonSet](t, nil, required("spec"))
	add[appsv1.DaemonSetSpec](t, nil, keepsRunning)
	add[appsv1.DaemonSetUpdateStrategy](t, words{"type": "RollingUpdate OnDelete"})
	add[appsv1.StatefulSet](t, nil, required("spec"))
	add[appsv1.StatefulSetSpec](t, words{"podManagementPolicy": "OrderedReady Parallel"}, keepsRunning, claimsHaveNames)
	add[appsv1.StatefulSetUpdateStrategy](t, words{"type": "RollingUpdate OnDelete Recreate"},
		when("type", "OnDelete", doesNotRoll))
	add[appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy](t, words{
		"whenDeleted": "Retain Delete", "whenScaled": "Retain Delete",
	})

	add[batchv1.Job](t, nil, required("spec"))
	add[batchv1.JobSpec](t, words{"completionMode": "NonIndexed Indexed"},
		required("template.spec"), restarts("template.spec", "OnFailure", "Never"), manualSelector)
	add[batchv1.CronJob](t, nil, required("spec"))
	add[batchv1.CronJobSpec](t, words{"concurrencyPolicy": "Allow Forbid Replace"},
		required("schedule", "jobTemplate.spec"))

	scales := required("spec.maxReplicas", "spec.scaleTargetRef.kind", "spec.scaleTargetRef.name")
	add[autoscalingv1.HorizontalPodAutoscaler](t, nil, scales)
	add[autoscalingv2.HorizontalPodAutoscaler](t, nil, scales)
	add[autoscalingv2.MetricSpec](t, words{"type": metricTypes}, required("type"), metricHasSource,
		atMostOne("resource", "containerResource", "pods", "object", "external"))
	add[autoscalingv2.ResourceMetricSource](t, nil, required("name", "target"))
	add[autoscalingv2.PodsMetricSource](t, nil, required("metric.name", "target"))
	add[autoscalingv2.ExternalMetricSource](t, nil, required("metric.name", "target"))
	add[autoscalingv2.MetricTarget](t, words{"type": "Utilization AverageValue Value"}, required("type"),
		atLeastOne("averageUtilization", "averageValue", "value"))
	add[policyv1.PodDisruptionBudgetSpec](t, nil, oneBudget)
}

func (t ruleTable) network() {
	add[corev1.Service](t, nil, required("spec"))
	add[corev1.ServiceSpec](t, words{
		"type":                  "ClusterIP NodePort LoadBalancer ExternalName",
		"sessionAffinity":       "None ClientIP",
		"externalTrafficPolicy": "Cluster Local",
		"internalTrafficPolicy": "Cluster Local",
		"ipFamilyPolicy":        "SingleStack PreferDualStack RequireDualStack",
	}, servicePorts, unique("name", "ports"), when("type", "ExternalName", required("externalName")))
	add[corev1.ServicePort](t, words{"protocol": protocols}, required("port"))

	add[networkingv1.Ingress](t, nil, required("spec"))
	add[networkingv1.IngressSpec](t, nil, atLeastOne("rules", "defaultBackend"))
	add[networkingv1.HTTPIngressRuleValue](t, nil, required("paths"))
	add[networkingv1.HTTPIngressPath](t, words{"pathType": "Prefix Exact ImplementationSpecific"},
		required("pathType", "backend"), when("pathType", "Prefix", required("path")),
		when("pathType", "Exact", required("path")))
	add[networkingv1.IngressBackend](t, nil, exactlyOne("service", "resource"))
	add[networkingv1.IngressServiceBackend](t, nil, required("name", "port"))
	add[networkingv1.ServiceBackendPort](t, nil, exactlyOne("number", "name"))
	add[networkingv1.IngressClass](t, nil, required("spec.controller"))

	add[networkingv1.NetworkPolicySpec](t, words{"policyTypes": "Ingress Egress"})
	add[networkingv1.NetworkPolicyPort](t, words{"protocol": protocols})
	add[networkingv1.NetworkPolicyPeer](t, nil, atLeastOne("podSelector", "namespaceSelector", "ipBlock"),
		atMostOne("podSelector", "ipBlock"), atMostOne("namespaceSelector", "ipBlock"))
	add[networkingv1.IPBlock](t, nil, required("cidr"))
}

func (t ruleTable) access() {
	add[rbacv1.PolicyRule](t, nil, required("verbs"), namesResources)
	add[rbacv1.AggregationRule](t, nil, required("clusterRoleSelectors"))
	add[rbacv1.RoleBinding](t, nil, binds("Role", "ClusterRole"))
	add[rbacv1.ClusterRoleBinding](t, nil, binds("ClusterRole"), accountsHaveNamespaces)
	add[rbacv1.RoleRef](t, words{"apiGroup": rbacv1.GroupName}, required("kind", "name"))
	add[rbacv1.Subject](t, words{"kind": "ServiceAccount User Group"}, required("kind", "name"))
}

func (t ruleTable) extensions() {
	hookWords := words{
		"sideEffects": "None NoneOnDryRun", "failurePolicy": "Fail Ignore", "matchPolicy": "Equivalent Exact",
	}
	hook := required("name", "clientConfig", "sideEffects", "admissionReviewVersions")
	add[admissionv1.MutatingWebhookConfiguration](t, nil, unique("name", "webhooks"))
	add[admissionv1.MutatingWebhook](t, hookWords, hook)
	add[admissionv1.ValidatingWebhookConfiguration](t, nil, unique("name", "webhooks"))
	add[admissionv1.ValidatingWebhook](t, hookWords, hook)
	add[admissionv1.WebhookClientConfig](t, nil, exactlyOne("service", "url"))
	add[admissionv1.ServiceReference](t, nil, required("namespace", "name"))
	add[admissionv1.RuleWithOperations](t, words{"operations": "CREATE UPDATE DELETE CONNECT *"},
		required("operations", "apiGroups", "apiVersions", "resources"))

	add[apiextensionsv1.CustomResourceDefinition](t, nil, required("spec"))
	add[apiextensionsv1.CustomResourceDefinitionSpec](t, words{"scope": "Namespaced Cluster"},
		required("group", "scope", "names.kind", "names.plural", "versions"), unique("name", "versions"))
	add[apiextensionsv1.CustomResourceDefinitionVersion](t, nil, required("name", "schema.openAPIV3Schema"))
}
