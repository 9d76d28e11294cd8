# shellcheck shell=bash
# A Slurm of one node, which runs as the present user and listens on loopback only.

slurm_daemons=()

# wait_until WHAT COMMAND...: fails if the command has not passed within 90 s.
wait_until() {
  local what=$1 deadline=$((SECONDS + 90))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || fail "gave up waiting until $what"
    sleep 0.2
  done
}

node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

# Below the ports that the system hands to clients.
unused_port() {
  local port
  until port=$((20000 + RANDOM % 10000)) && [[ $port != "${1:-}" && -z $(ss -Htan "sport = :$port") ]]; do :; done
  echo "$port"
}

# start_slurm FOLDER: from here on, Slurm's commands go to this cluster and no other.
start_slurm() {
  local folder=$1 host address controller_port
  host=$(hostname -s)
  # The daemons listen on the address of the host's name, and trust whoever calls.
  address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
  [[ $address == 127.* ]] || fail "$(hostname) must stand for a loopback address in /etc/hosts, and is \"$address\""
  controller_port=$(unused_port)
  unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}" "${!SINFO_@}" "${!SCANCEL_@}"
  export SLURM_CONF=$folder/slurm.conf
  mkdir -p "$folder/state" "$folder/spool"
  cat >"$SLURM_CONF" <<END
ClusterName=kiln
SlurmctldHost=$host($address)
SlurmctldPort=$controller_port
SlurmdPort=$(unused_port "$controller_port")
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthType=auth/none
CredType=cred/none
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=$host NodeAddr=$address CPUs=4
PartitionName=all Nodes=$host Default=YES State=UP
END
  /usr/sbin/slurmctld -D >"$folder/slurmctld.log" 2>&1 &
  slurm_daemons+=($!)
  /usr/sbin/slurmd -D -N "$host" >"$folder/slurmd.log" 2>&1 &
  slurm_daemons+=($!)
  wait_until "Slurm's node is up" node_is_idle
}

stop_slurm() {
  ((${#slurm_daemons[@]} > 0)) || return 0
  if scancel --partition=all; then (wait_until "the jobs are gone" queue_is_empty) || true; fi
  kill "${slurm_daemons[@]}" || true
  wait "${slurm_daemons[@]}" || true
}
