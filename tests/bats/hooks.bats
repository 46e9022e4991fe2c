# The hook in each real shell, interactive and on a terminal.
# shellcheck disable=SC2016,SC2154
load ../support/helpers

setup() {
	isolate
	# Whatever a shell might take for code, in the root's name and in a project's.
	ODD="it's \"odd\" \$(touch pwned) \`touch pwned\` a\\'; touch pwned; #! ’ 项目 %41"
	export CUDAENV_ROOT=$T/"root ${ODD//\\/}" ODD_PROJECT=$T/work/${ODD//\\/} T TERM=dumb
	have_fakes 12.0.1 12.4.1
	fake_toolkit "$T/other" 11.8.0
	mkdir -p a/deep b "$ODD_PROJECT" "$T/seen" "$T/bin"
	echo 12.0 >a/.cuda-version
	echo 'cuda = 12.4' | tee b/cudaenv.ini >"$ODD_PROJECT/cudaenv.ini"
	cat >"$T/bin/see" <<-'END'
		#!/bin/sh
		env -0 | grep -zvE '^(_|PWD|OLDPWD|SHLVL|PS1|VIRTUAL_ENV_PROMPT|_OLD_[A-Z_]*)=' | sort -z | tr '\0' '\n' >"$T/seen/$1.env"
		nvcc >"$T/seen/$1" 2>&1
		exit 0
	END
	chmod +x "$T/bin/see"
	export PATH=$T/bin:$BIN:$T/other/bin:/usr/bin:/bin CUDA_HOME=$T/other CPATH=$T/other/include
	export LD_LIBRARY_PATH=/first:$T/other/lib64:/last
}

pick() {
	SH=$1
	case $SH in
	bash) START=(bash --norc -i) LOAD='eval "$(cudaenv init bash)"' ACTIVATE=". $T/venv/bin/activate" ;;
	bash-4) need_conda && pick bash && START[0]=$CACHE/conda/bash-4/bin/bash ;;
	zsh) START=(zsh -f -i) LOAD='eval "$(cudaenv init zsh)"' ACTIVATE=". $T/venv/bin/activate" ;;
	fish)
		mkdir -p "$HOME/.local/share/fish/generated_completions"
		START=(fish -N -i) LOAD='cudaenv init fish | source' ACTIVATE="source $T/venv/bin/activate.fish"
		;;
	pwsh)
		need_conda
		export DOTNET_ROOT=$CACHE/conda/powershell/lib/dotnet POWERSHELL_UPDATECHECK=Off
		export POWERSHELL_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_TieredPGO=0
		START=("$CACHE/conda/powershell/bin/pwsh" -NoLogo -NoProfile -NoExit -Command 'Remove-Module PSReadLine')
		LOAD='cudaenv init pwsh | Out-String | Invoke-Expression' ACTIVATE=". $T/venv/bin/Activate.ps1"
		;;
	esac
	ENTER_ODD='cd "$ODD_PROJECT"'
	[[ $SH != pwsh ]] || ENTER_ODD='cd -LiteralPath $env:ODD_PROJECT'
}

type_in() { python3 "$SOURCE/tests/support/terminal.py" "${START[@]}" >"$T/screen" || die "$(cat "$T/screen")"; }
saw() { assert_equal "$1: $(cat "$T/seen/$1")" "$1: nvcc $2"; }
same() { diff "$T/seen/$1.env" "$T/seen/$2.env"; }

switches() {
	git -C b init -q
	git -C b add . && git -C b -c user.name=test -c user.email=test@example.invalid commit -qm 12.4
	git -C b checkout -qb older
	# The same size, so that only the contents can tell.
	echo 'cuda = 12.0' >b/cudaenv.ini
	git -C b -c user.name=test -c user.email=test@example.invalid commit -qam 12.0
	git -C b checkout -q -
	type_in <<-END
		see first
		$LOAD
		$LOAD
		see loaded
		cd a/deep; see a
		cd ../../b; see b
		git checkout -q older
		see checked-out
		git checkout -q -
		$ENTER_ODD; see odd
		cudaenv shell 12.0; see shell
		cudaenv shell --unset; see unshell
		cd ..; see left
		pushd a; see pushed
		popd; see popped
		cudaenv global 12.4; see global
		cudaenv global --unset; see last
	END
	saw first 11.8.0
	saw a 12.0.1
	saw b 12.4.1
	saw checked-out 12.0.1
	saw odd 12.4.1
	saw shell 12.0.1
	saw unshell 12.4.1
	saw pushed 12.0.1
	saw global 12.4.1
	same first loaded
	same first left
	same first popped
	same first last
	grep -qxF "CUDA_HOME=$CUDAENV_ROOT/$PLATFORM/trees/cuda-12.4.1" "$T/seen/odd.env"
	refute_contains "$(grep -v ^__CUDAENV "$T/seen/a.env")" "$T/other"
	assert_equal "$(find "$T" -name pwned)" ""
}

survives_venv_and_nesting() {
	python3 -m venv --without-pip "$T/venv"
	type_in <<-END
		$LOAD
		see first
		cd a
		$ACTIVATE
		see venv
		cd ../b
		deactivate
		see b
		cd ..
		see left
		cd a
		$ACTIVATE
		cd ..
		deactivate
		see left-later
		cd a
		bash -c 'eval "\$(cudaenv init bash)"; see nested; cd ../b; see nested-b; cd ..; see nested-left'
		see back
	END
	saw venv 12.0.1
	saw b 12.4.1
	saw nested 12.0.1
	saw nested-b 12.4.1
	saw back 12.0.1
	grep -q "^PATH=.*$T/venv/bin" "$T/seen/venv.env"
	refute_contains "$(grep -v ^__CUDAENV "$T/seen/b.env")" cuda-12.0.1
	same first left
	same first left-later
	same first nested-left
}

says_once_and_idles() {
	mkdir -p broken/deep && echo 11.7 >broken/.cuda-version
	fake_toolkit "$T/late" 11.7.1
	printf '#!/bin/sh\necho "$1" >>"$T/calls"\nexec "%s/cudaenv" "$@"\n' "$BIN" >"$T/bin/counter"
	chmod +x "$T/bin/counter"
	local count="_cudaenv_program=$T/bin/counter" status='$?'
	[[ $SH != fish ]] || count="set _cudaenv_program $T/bin/counter" status='$status'
	[[ $SH != pwsh ]] || count="\$global:_cudaenv_program = '$T/bin/counter'" status='$LASTEXITCODE'
	type_in <<-END
		$LOAD
		cd broken
		cd deep
		see unmet
		$BIN/cudaenv adopt $T/late
		see met
		$count
		see idle
		see idle
		cp /dev/null $T/calls.none; ls $T >$T/listing
		sh -c 'echo 12.4 >.cuda-version; exit 7'; cd .; echo $status >$T/status
		see moved
	END
	assert_equal "$(grep -c 'CUDA 11.7 is not installed' "$T/screen")" 1
	assert_contains "$(cat "$T/seen/unmet")" "broken/.cuda-version:1"
	saw met 11.7.1
	saw moved 12.4.1
	assert_equal "$(grep -cx calls "$T/listing")" 0
	assert_equal "$(cat "$T/calls")" hook
}

@test "bash switches by directory, and leaves no trace" { pick bash && switches; }
@test "bash 4 switches by directory, and leaves no trace" { pick bash-4 && switches; }
@test "zsh switches by directory, and leaves no trace" { pick zsh && switches; }
@test "fish switches by directory, and leaves no trace" { pick fish && switches; }
@test "pwsh switches by directory, and leaves no trace" { pick pwsh && switches; }
@test "bash survives a venv and a nested shell" { pick bash && survives_venv_and_nesting; }
@test "zsh survives a venv and a nested shell" { pick zsh && survives_venv_and_nesting; }
@test "fish survives a venv and a nested shell" { pick fish && survives_venv_and_nesting; }
@test "pwsh survives a venv and a nested shell" { pick pwsh && survives_venv_and_nesting; }
@test "bash tells of an unmet pin once, and idles" { pick bash && says_once_and_idles; }
@test "zsh tells of an unmet pin once, and idles" { pick zsh && says_once_and_idles; }
@test "fish tells of an unmet pin once, and idles" { pick fish && says_once_and_idles; }
@test "pwsh tells of an unmet pin once, and idles" { pick pwsh && says_once_and_idles; }

@test "an idle prompt forks nothing in bash, zsh and fish" {
	cd a
	local loop='for i in 1 2 3; do _cudaenv_hook 0; done' shell
	for shell in bash zsh fish; do
		pick $shell
		[[ $shell != fish ]] || loop='for i in 1 2 3; _cudaenv_hook; end'
		PATH=$RELEASE:$PATH strace -f -o "$T/trace" -e trace=process,write \
			"${START[@]:0:2}" -c "$LOAD; echo begin; $loop; echo end" >/dev/null
		sed -n '/"begin/,/"end/p' "$T/trace" | tail -n +2 >"$T/idle"
		grep -q '"end' "$T/idle"
		assert_equal "$shell $(grep -cE '(fork|clone3?|execve)\(' "$T/idle")" "$shell 0"
	done
}

@test "the bash hook keeps \$?, other hooks and other wrappers of cd, under set -eu" {
	pick bash
	type_in <<-END
		cd() { builtin cd "\$@" && echo wrapped >>$T/log; }
		export PROMPT_COMMAND='echo "before \$?" >>$T/log;'
		set -eu
		$LOAD
		cd a && see a
		set +e
		(exit 7)
		cd nowhere; echo "failed \$?" >>$T/log
		PROMPT_COMMAND=\${PROMPT_COMMAND#*;}'; echo "after \$?" >>$T/log'
		(exit 9)
		bash --norc -i </dev/null
	END
	saw a 12.0.1
	for line in wrapped 'before 7' 'failed 1' 'after 9'; do grep -qx "$line" "$T/log"; done
	refute_contains "$(cat "$T/screen")" 'not found'
}

@test "bash's first prompt sees what changed since init, and then idles whatever the shell keeps to itself" {
	printf '#!/bin/sh\necho "$1" >>"$T/calls"\nexec "%s/cudaenv" "$@"\n' "$BIN" >"$T/bin/counter"
	chmod +x "$T/bin/counter"
	cd a
	run -0 bash -uc 'eval "$(VIRTUAL_ENV=/v cudaenv init bash)"; echo 12.4 >.cuda-version; eval "$PROMPT_COMMAND"; nvcc'
	assert_equal "$output" 'nvcc 12.4.1'
	for before in 'VIRTUAL_ENV=/not/exported' 'echo "# é" >>.cuda-version; VIRTUAL_ENV=x; eval "$(cudaenv init bash)"; CUDAENV_SITE=y'; do
		: >"$T/calls"
		bash -uc 'eval "$(cudaenv init bash)"; eval "$0"; _cudaenv_program=$T/bin/counter
			for i in 1 2 3; do eval "$PROMPT_COMMAND"; done' "$before"
		assert_equal "$(cat "$T/calls")" hook
	done
}

@test "the bash hook, loaded twice, wraps cd once and in silence, and passes an alias's words once" {
	run -0 bash -O expand_aliases -ec 'alias cudaenv="cudaenv exec"
		cd() { builtin cd "$@" && echo wrapped; }
		for i in 1 2; do eval "$(\cudaenv init bash)"; done
		cudaenv 12.4 -- nvcc
		_cudaenv_hook() { echo hooked; }
		cd a'
	assert_equal "$output" $'nvcc 12.4.1\nwrapped\nhooked'
}

@test "each loading of the bash hook starts one process" {
	strace -f -o "$T/trace" -e trace=execve \
		bash -c 'for i in 1 2; do eval "$("$0" init bash)"; done' "$RELEASE/cudaenv"
	assert_equal "$(grep -c 'execve("[^"]*/cudaenv"' "$T/trace")" 2
}

@test "the bash hook runs nothing of a cudaenv that fails, and outlives it under set -e" {
	printf '#!/bin/sh\necho "echo half an answer"\nexit 3\n' >"$T/bin/failing"
	chmod +x "$T/bin/failing"
	run -0 bash -ec 'eval "$(cudaenv init bash)"; _cudaenv_program=$T/bin/failing
		cd a; cudaenv list || echo "failed with $?"'
	assert_equal "$output" 'failed with 3'
}

@test "bash's prompt is silent about a pin that it cannot read, and keeps standard error" {
	need_root
	chmod 600 a/.cuda-version
	cd a
	run -0 as_user 4242 bash -c 'eval "$(cudaenv init bash)"; eval "$PROMPT_COMMAND"; echo open >&2'
	assert_equal "$(grep -c 'Permission denied' <<<"$output") ${lines[-1]}" '1 open'
}

@test "the hook notices a switched link, and a toolkit upgraded in place" {
	for shell in bash zsh fish; do
		pick $shell
		ln -sfn a release
		type_in <<-END
			$LOAD
			cd release
			ln -sfn b $PWD/release; cd $PWD/release; see switched
		END
		saw switched 12.4.1
	done
	run -127 bash -c 'eval "$(cudaenv init bash)"; cd b; echo upgraded | tee -a "$0"/{bin/nvcc,version.json}
		cd .; nvcc' "$T/cuda-12.4.1"
	assert_contains "$output" 'has changed since it was adopted'
}

@test "the hook notices a lock, a tree and a pin that come or go" {
	have_fakes 12.4.0
	for shell in bash zsh fish; do
		pick $shell
		echo 12.4 >a/deep/.cuda-version
		type_in <<-END
			$LOAD
			cd a/deep
			printf '%s\n' 'format = 1' '[packages]' 'cuda = 12.4.0' >cudaenv.lock
			see locked
			rm cudaenv.lock
			see unlocked
			rm -rf "\$CUDA_HOME"
			see rebuilt
			rm .cuda-version
			see unpinned
		END
		saw locked 12.4.0
		saw unlocked 12.4.1
		saw rebuilt 12.4.1
		saw unpinned 12.0.1
	done
}

@test "broken settings leave no earlier toolkit active" {
	run -127 bash -c 'eval "$(cudaenv init bash)"; cd a; echo "[sites" >"$CUDAENV_ROOT/config.ini"; cd ../b; nvcc'
	assert_contains "${lines[-1]}" 'config.ini:1: expected'
	assert_fails 1 'config.ini:1: expected' cudaenv list
}

@test "in PowerShell arguments reach the command as they were typed" {
	pick pwsh
	assert_equal "$("${START[@]:0:3}" -Command "$LOAD; cudaenv exec 12.0 -- nvcc -gencode arch=compute_80,code=sm_80 1.10 'a b'")" \
		'nvcc 12.0.1 -gencode arch=compute_80,code=sm_80 1.10 a b'
	cd a
	run -0 "${START[@]:0:3}" -Command "$LOAD"'; cudaenv exec nvcc -IC:\inc -DX=C:\x -v -- k.cu'
	assert_equal "$output" 'nvcc 12.0.1 -IC:\inc -DX=C:\x -v -- k.cu'
}

@test "in PowerShell a cudaenv that fails stops &&, and one that switches does so at once" {
	pick pwsh
	cat >test.ps1 <<-'END'
		cudaenv init pwsh | Out-String | Invoke-Expression
		$ErrorActionPreference = 'Stop'
		cudaenv prefix 99.9 && 'went on'
		cudaenv shell 99.9 && 'went on'
		cudaenv local 99.9 --nonsense || "failed with $LASTEXITCODE"
		cudaenv shell $(cudaenv latest 12.0) && nvcc
		cudaenv shell --unset; cudaenv local 12.4 && nvcc
		(cudaenv doctor -v --json | ConvertFrom-Json).findings.kind -contains 'hook-missing'
	END
	run --separate-stderr "${START[@]:0:3}" -File test.ps1
	assert_equal "$output" $'failed with 2\nnvcc 12.0.1\nnvcc 12.4.1\nFalse'
}

@test "a pin that is a pipe does not hang a prompt" {
	mkdir pipe && mkfifo pipe/cudaenv.ini
	for shell in bash zsh fish pwsh; do
		pick $shell
		type_in <<<"$LOAD"$'\ncd pipe\nsee pipe'
		assert_contains "$(cat "$T/seen/pipe")" 'not a regular file'
	done
}

@test "completions offer commands, options and versions in each shell" {
	fake_cudnn "$T/cudnn" 8.9.7 12 && cudaenv adopt "$T/cudnn"
	for shell in bash zsh; do
		pick $shell
		type_in <<-END
			$([[ $shell == bash ]] || echo 'autoload -U compinit; compinit -u -D')
			$LOAD
			cudaenv pref$(printf '\t')--js$(printf '\t')12.4.$(printf '\t')cudnn@8.9.$(printf '\t')>$T/$shell.out
		END
		assert_contains "$(cat "$T/$shell.out")" 'trees/cuda-12.4.1_cudnn-8.9.7"'
	done
	pick fish
	assert_equal "$(fish -N -c 'cudaenv completions fish | source; complete -C "cudaenv local 12.0"' | xargs)" '12.0 12.0.1'
	pick pwsh
	assert_equal "$("${START[@]:0:3}" -Command "$LOAD; (TabExpansion2 'cudaenv local 12.0' 18).CompletionMatches.CompletionText" | xargs)" '12.0 12.0.1'
}

@test "env speaks sh, tcsh, fish, pwsh, json and cmake" {
	cd a
	local tree=$CUDAENV_ROOT/$PLATFORM/trees/cuda-12.0.1
	assert_equal "$(dash -c 'eval "$(cudaenv env)"; printenv CUDA_HOME')" "$tree"
	assert_equal "$(tcsh -f -c 'cudaenv env --shell tcsh >$T/code; source $T/code; printenv CUDA_HOME')" "$tree"
	assert_equal "$(tcsh -f -c 'eval "`cudaenv env --shell tcsh`"; printenv CUDA_HOME')" "$tree"
	assert_equal "$(fish -N -c 'cudaenv env | source; printenv CUDA_HOME')" "$tree"
	assert_equal "$(cudaenv env --json | jq -r '.CUDA_HOME, .CPATH')" "$tree"$'\nnull'
	assert_equal "$(cudaenv env --shell dotenv >"$T/code" && dash -c '. "$T/code"; printf %s "$CUDA_HOME"')" "$tree"
	{ cudaenv env --shell cmake && echo 'message("$ENV{CUDA_HOME}")'; } >"$T/code"
	assert_equal "$(cmake -P "$T/code" 2>&1)" "$tree"
	pick pwsh
	assert_equal "$("${START[@]:0:3}" -Command 'cudaenv env --shell pwsh | Out-String | iex; printenv CUDA_HOME')" "$tree"
	assert_equal "$(find "$T" -name pwned)" ""
}

@test "init --install adds its line once, through a linked start-up file" {
	printf 'alias x=y' >"$T/dotfile" && ln -s "$T/dotfile" "$HOME/.bashrc"
	for shell in bash bash zsh fish; do cudaenv init $shell --install; done
	[[ -L $HOME/.bashrc ]]
	assert_equal "$(cat "$T/dotfile")" "alias x=y"$'\n'"eval \"\$($BIN/cudaenv init bash)\""
	assert_equal "$(bash -ic 'cd a; nvcc' 2>/dev/null)" 'nvcc 12.0.1'
	assert_equal "$(zsh -ic 'cd a; nvcc')" 'nvcc 12.0.1'
	assert_equal "$(fish -c 'cd a; nvcc')" 'nvcc 12.0.1'
	echo 'eval "$(/gone/bin/cudaenv init zsh)"' >"$HOME/.zshrc"
	assert_fails 0 'added to' cudaenv init zsh --install
}

@test "init - guesses the shell, and init --path outlasts the hook" {
	assert_contains "$(zsh -fc 'cudaenv init -; :')" chpwd_functions
	run bash -c 'eval "$(cudaenv init --path)"; eval "$(cudaenv init --path)"; echo "$PATH"
		eval "$(cudaenv init -)"; cd a; cd ..; echo "$PATH"'
	assert_equal "${lines[0]}" "$CUDAENV_ROOT/$PLATFORM/shims:$PATH"
	assert_equal "${lines[1]}" "${lines[0]}"
}
