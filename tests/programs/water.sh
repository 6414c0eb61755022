#!/usr/bin/env bash
# Writes topol.tpr, a box of water for `gmx mdrun`.
set -euo pipefail
printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spce.itp"' '[ system ]' water '[ molecules ]' >topol.top
printf '%s\n' 'nsteps = 20' 'dt = 0.002' 'coulombtype = PME' 'rcoulomb = 0.9' 'rvdw = 0.9' >grompp.mdp
{
    gmx solvate -cs spc216 -box 3.72412 -o conf.gro -p topol.top
    gmx grompp
} >gmx.log 2>&1
