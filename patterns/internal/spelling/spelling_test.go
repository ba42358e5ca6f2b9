package spelling

import (
	"slices"
	"testing"
)

func TestBetween(t *testing.T) {
	for _, c := range []struct {
		one, other string
		want       Slip
	}{
		{"servername", "serverName", Case},
		{"tpcSocket", "tcpSocket", Swapped},
		{"prot", "port", Swapped},
		{"anotations", "annotations", Letter},
		{"piVersion", "apiVersion", Letter},
		{"host", "hosts", Letter},
		{"name", "name", None},
		{"sql", "ssl", None},
		{"ipv4Only", "ipv6Only", None},
		{"minReplicas", "maxReplicas", None},
		{"", "a", None},
	} {
		if got, back := Between(c.one, c.other), Between(c.other, c.one); got != c.want || back != c.want {
			t.Errorf("%q and %q differ by %d, and back by %d; want %d", c.one, c.other, got, back, c.want)
		}
	}
}

func TestNearestKeepsTies(t *testing.T) {
	nearest, slip := Nearest("hostID", []string{"hostPID", "hostIPC", "hostIP"})
	if want := []string{"hostPID", "hostIP"}; !slices.Equal(nearest, want) || slip != Letter {
		t.Errorf("got %v by %d, want %v", nearest, slip, want)
	}
}

func TestIsEvident(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"httpListenPort", "http_listen_port"}: true, {"singeNamespace", "singleNamespace"}: true,
		{"extraVolumeMounts", "extraVolumesMounts"}: false, {"anotations", "annotations"}: false,
		{"imagePullSecret", "imagePullSecrets"}: false, {"metricRelabelings", "metricRelabellings"}: false,
	} {
		if got := IsEvident(pair[0], pair[1]); got != want {
			t.Errorf("%v: got %t", pair, got)
		}
	}
}
