package kube

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// SchedulingFields returns the fields that pin a pod to its nodes, in the order in which they are written.
func SchedulingFields() []string { return []string{"nodeSelector", "tolerations", "affinity"} }

// A PodPlace is where a kind of object keeps the settings of one of its pods.
type PodPlace struct {
	Path change.Path
	// Group is the API group of a custom resource, or with a leading dot the end
	// of one. It is "" for Kubernetes' own kinds.
	Group string
	// Fields are the pod spec fields that the place takes; nil for a whole pod spec.
	Fields []string
	// Inherits is a field that the mapping above the place may set for all its pods.
	Inherits string
	// Mode is a field of the place that says how the operator runs the pod. As a "sidecar" it has none.
	Mode string
}

// Takes reports whether the place has that field of a pod spec.
func (p PodPlace) Takes(field string) bool {
	return p.Fields == nil || slices.Contains(p.Fields, field)
}

// In reports whether an object of that apiVersion is the one that the place belongs to.
func (p PodPlace) In(apiVersion string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	if p.Group == "" {
		return !strings.Contains(group, ".") || strings.HasSuffix(group, ".kruise.io")
	}
	return group == p.Group || p.Group[0] == '.' && strings.HasSuffix(group, p.Group)
}

var podPlaces = func() map[string][]PodPlace {
	places := map[string][]PodPlace{}
	add := func(group, kinds string, fields []string, paths ...string) {
		for kind := range strings.FieldsSeq(kinds) {
			for _, path := range paths {
				places[kind] = append(places[kind], PodPlace{Path: change.ParsePath(path), Group: group, Fields: fields})
			}
		}
	}
	three := SchedulingFields()
	add("", "Pod", nil, "spec")
	add("", "Deployment StatefulSet DaemonSet ReplicaSet ReplicationController Job CloneSet", nil, "spec.template.spec")
	add("", "CronJob", nil, "spec.jobTemplate.spec.template.spec")
	add("argoproj.io", "Rollout", nil, "spec.template.spec")
	add("apps.openshift.io", "DeploymentConfig", nil, "spec.template.spec")
	add("keda.sh", "ScaledJob", nil, "spec.jobTargetRef.template.spec")
	add("argoproj.io", "Workflow WorkflowTemplate", three, "spec")
	add("argoproj.io", "CronWorkflow", three, "spec.workflowSpec")
	more := []string{"priorityClassName", "topologySpreadConstraints", "imagePullSecrets", "hostAliases"}
	add("monitoring.coreos.com", "Prometheus PrometheusAgent Alertmanager ThanosRuler", slices.Concat(three, more), "spec")
	add("sparkoperator.k8s.io", "SparkApplication", three, "spec.driver", "spec.executor")
	add("sparkoperator.k8s.io", "ScheduledSparkApplication", three, "spec.template.driver", "spec.template.executor")
	for _, kind := range []string{"SparkApplication", "ScheduledSparkApplication"} {
		for i := range places[kind] {
			places[kind][i].Inherits = "nodeSelector"
		}
	}
	add("integreatly.org", "Grafana", three, "spec.deployment")
	add("grafana.integreatly.org", "Grafana", nil, "spec.deployment.spec.template.spec")
	add("ray.io", "RayCluster", nil, "spec.headGroupSpec.template.spec", "spec.workerGroupSpecs.*.template.spec")
	add("operator.victoriametrics.com", "VMAgent VMAlert VMAlertmanager VMSingle VMAuth", three, "spec")
	add("operator.victoriametrics.com", "VMCluster", three, "spec.vmselect", "spec.vminsert", "spec.vmstorage")
	add("opentelemetry.io", "OpenTelemetryCollector", three, "spec")
	places["OpenTelemetryCollector"][0].Mode = "mode"
	add(".k8s.elastic.co", "Kibana ApmServer Logstash", nil, "spec.podTemplate.spec")
	add(".k8s.elastic.co", "Elasticsearch", nil, "spec.nodeSets.*.podTemplate.spec")
	return places
}()

// PodsOf returns where objects of a kind keep their pods.
func PodsOf(kind string) []PodPlace { return podPlaces[kind] }

// Name returns what Kubernetes calls a type, such as EnvVar, or "".
func (t Type) Name() string {
	if t.of == nil {
		return ""
	}
	return t.of.Name()
}
