package prove

// SwitchOff switches the check of that name off.
func (p *Prover) SwitchOff(name string) { p.off = check(name) }
