# shellcheck shell=bash
# The rest of the hook for bash, which a shell reads when it first needs it.

_cudaenv_run() {
	[[ -x $_cudaenv_program ]] || _cudaenv_program=cudaenv
	CUDAENV_SHELL=bash command "$_cudaenv_program" "$@"
}

function cudaenv {
	local code status=0
	if [[ ${1-} == shell ]]; then
		code=$(_cudaenv_run shell --emit bash "${@:2}") || status=$?
		if [[ $code == '# cudaenv'* ]]; then
			eval "$code"
		elif [[ -n $code ]]; then
			printf '%s\n' "$code"
		fi
	else
		_cudaenv_run "$@" || status=$?
	fi
	_cudaenv_hook "$status"
}

# Keeps another tool's wrapper in the chain.
_cudaenv_chain() {
	local name inner
	for name in cd pushd popd; do
		inner="builtin $name"
		if declare -F $name >/dev/null; then
			inner=_cudaenv_inner_$name
			eval "_cudaenv_inner_$(declare -f $name)"
		fi
		eval "function $name { $inner \"\$@\" || return; _cudaenv_hook 0; }"
	done
}
