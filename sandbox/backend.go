package sandbox

import (
	"fmt"
	"strings"

	"github.com/supervise/supervise/sandbox/internal/floor"
)

// Backend names a way to confine a command.
type Backend string

// The back ends.
const (
	Auto       Backend = "auto"       // Namespace, else Landlock; Containerd if an image is named
	Namespace  Backend = "namespace"  // namespaces, read-only mounts, Landlock and seccomp
	Landlock   Backend = "landlock"   // Landlock and seccomp alone
	Containerd Backend = "containerd" // an OCI container, with Landlock and seccomp inside
)

// ParseBackend reads a back end's name, in any case. An empty one is Auto.
func ParseBackend(name string) (Backend, error) {
	switch b := Backend(strings.ToLower(name)); b {
	case "":
		return Auto, nil
	case Auto, Namespace, Landlock, Containerd:
		return b, nil
	default:
		return "", fmt.Errorf("there is no back end %q: use auto, namespace, landlock or containerd", name)
	}
}

// Traits says what an open sandbox can do.
type Traits struct {
	Backend    Backend
	CanMount   bool     // Spec.Mounts are honoured
	CanLimit   bool     // Spec.Limits are honoured
	SharesHost bool     // the host's programs are the ones inside
	Self       string   // this program, inside
	Why        string   // why Auto fell back, if it did
	Weaker     []string // where it protects less than the best that supervise can do, a line each

	abi int
}

func newTraits(b Backend, abi int, self string) Traits {
	t := Traits{Backend: b, Self: self, abi: abi}
	t.CanMount, t.CanLimit, t.SharesHost = t.Has(ManagedSettings), t.Has(ResourceLimits), t.Has(HostPrograms)
	for _, d := range Differences() {
		if d.Protects && !t.Has(d.Feature) {
			t.Weaker = append(t.Weaker, d.Otherwise)
		}
	}
	if abi < floor.TruncateABI {
		t.Weaker = append(t.Weaker, "a file that was redirected into the command, or that it once had open for writing, can be truncated (Linux 6.2 stops that)")
	}
	return t
}
