package suite

import "helm.sh/helm/v4/pkg/chart/common"

// The release that witnesses are rendered as.
const (
	releaseName = "release-name"
	namespace   = "default"
)

func defaultCluster() (kubeVersion string, apiVersions []string) {
	return common.DefaultCapabilities.KubeVersion.Version, common.DefaultCapabilities.APIVersions
}
