# shellcheck shell=bash disable=SC2015,SC2016,SC2154 # `cudaenv hook` sets the variables
# cudaenv's hook for bash. It starts cudaenv only when _cudaenv_look, which cudaenv writes in
# builtins alone, fails because something has changed. Each word here costs every new shell time,
# so what can wait is in late.bash.

# Runs what cudaenv prints, unless it fails. `exec` passes over the function of that name, and
# spares bash 4 a fork.
_cudaenv_eval() {
	local code
	[[ -x $_cudaenv_program ]] || _cudaenv_program=cudaenv
	code=$(exec "$_cudaenv_program" "$@") && eval "$code"
}

# Returns its argument, so that the caller's $? survives.
_cudaenv_hook() {
	_cudaenv_look || _cudaenv_eval hook bash -- "$_cudaenv_memory" || :
	return "$1"
}

# late.bash replaces these two. The quotes keep an alias out.
function cudaenv { _cudaenv_eval init bash --late && 'cudaenv' "$@"; }
_cudaenv_complete() { _cudaenv_eval init bash --late && _cudaenv_complete "$@"; }
complete -F _cudaenv_complete cudaenv

# So that `cd other && nvcc` is right. Unlike -F, +t finds a function without printing it. A hook
# that was loaded before has set _cudaenv_hooks, or in the first release _cudaenv_seen.
if declare -f +t cd || declare -f +t pushd || declare -f +t popd; then
	[[ ${_cudaenv_hooks-}${_cudaenv_seen-} ]] || { _cudaenv_eval init bash --late && _cudaenv_chain; }
else
	function cd { builtin cd "$@" && _cudaenv_hook 0; }
	function pushd { builtin pushd "$@" && _cudaenv_hook 0; }
	function popd { builtin popd "$@" && _cudaenv_hook 0; }
fi

# PROMPT_COMMAND may be exported to a shell that lacks these functions. An array cannot be.
_cudaenv_hooks=(_cudaenv_hook)
[[ ${PROMPT_COMMAND[*]-} == *_cudaenv_hook* ]] ||
	PROMPT_COMMAND+=${PROMPT_COMMAND:+$'\n'}'"${_cudaenv_hooks-:}" "$?" && :'
