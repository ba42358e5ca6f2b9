package prove

import "chartmod/rewrite/internal/pods"

// Pod is the type that rewrite.Pod was released as a name for. The prover has no use for it, but apidiff takes a type
// that moves to another package for a break of the API.
type Pod pods.Pod
