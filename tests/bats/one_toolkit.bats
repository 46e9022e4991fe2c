#!/usr/bin/env bats
# One project's commands never take a toolkit, or a part of it, away from another.
# shellcheck disable=SC2012,SC2016,SC2154,SC2030,SC2031
load ../support/helpers
load ../support/nvidia
load ../support/sharing

setup_file() { make_site; }

setup() {
	isolate
	export CUDAENV_MIRROR=file://$SITE
	mkdir a b
}

adopt_full() {
	fake_toolkit "$T/full" "$1"
	touch "$T/full/include/cublas_v2.h"
	cudaenv adopt "$T/full"
}

prefix_in() { (cd "$1" && cudaenv prefix); }

# A source whose toolkits hold what they were asked for, unless $T/deaf exists.
have_plugin() {
	local plugin=$ROOT/plugins/units
	fake_toolkit "$T/unit" 12.9.1
	script "$plugin/source/list" 'echo 12.9.1'
	script "$plugin/source/install" "cp -R $T/unit/. \"\$3\"; cd \"\$3/include\"; test -e $T/deaf && exit 0" \
		'test "$CUDAENV_PROFILE" = compiler || touch cublas_v2.h' \
		'for name in $CUDAENV_WITH; do touch "${name#lib}.h"; done'
	printf 'name = units\napi = 1\n' >"$plugin/plugin.ini"
}

@test "an adopted and an installed toolkit of one version have two trees, which keep their names" {
	adopt_full 12.4.1
	printf 'cuda = 12.4\nwith = libcublas\n' >a/cudaenv.ini
	printf 'cuda = 12.4\nprofile = compiler\n' >b/cudaenv.ini
	first=$(prefix_in a)
	cudaenv install 12.4.1 --profile compiler
	second=$(prefix_in b)
	assert_equal "$first" "$STORE/trees/cuda-12.4.1"
	[[ $second != "$first" && -e $first/include/cublas_v2.h && ! -e $second/include/cublas_v2.h ]]
	assert_equal "$(prefix_in a)" "$first"

	(cd b && cudaenv use --with libnpp)
	cudaenv uninstall 12.4.1-adopted
	assert_equal "$(prefix_in b)" "$second"
	[[ -e $second/lib/libnppc.so && ! -e $first ]]
	assert_equal "$(cudaenv exec -C b "$STORE/shims/nvcc")" 'nvcc 12.4.1'
}

@test "a plain pin prefers a toolkit that has the libraries, unless its lock says otherwise" {
	echo 12.4 >a/.cuda-version
	CUDAENV_ROOT=$T/site cudaenv install 12.4.0
	export CUDAENV_SITE=$T/site
	cudaenv install 12.4 --profile compiler
	assert_equal "$(cat "$(prefix_in a)/lib/libcublas.so")" 'cuBLAS of 12.4.0'
	printf 'format = 1\n[packages]\ncuda = 12.4.1\n' >a/cudaenv.lock
	assert_equal "$(cudaenv exec -C a nvcc)" 'nvcc 12.4.1'

	rm a/cudaenv.lock && unset CUDAENV_SITE
	assert_equal "$(cudaenv exec -C a nvcc)" 'nvcc 12.4.1'
	adopt_full 12.4.1
	[[ -e $(prefix_in a)/include/cublas_v2.h ]]
}

@test "use, and only use, grows a small toolkit to the default profile" {
	cudaenv install 12.4.1 --profile compiler
	tree=$(cudaenv prefix 12.4)
	cudaenv local 12.4 && cudaenv install && cudaenv install 12.4 && cudaenv exec nvcc
	[[ ! -e $tree/lib/libcublas.so ]]
	CUDAENV_MIRROR=file://$T/nowhere assert_fails 0 'lacks cuBLAS' cudaenv use 12.4 --offline
	run -0 cudaenv use 12.4
	refute_contains "$output" warning
	assert_equal "$(cudaenv prefix)" "$tree"
	[[ -e $tree/lib/libcublas.so ]]
}

@test "use warns of an adopted, a site's and a plugin's toolkit that it cannot grow" {
	have_fakes 12.0.1
	assert_fails 0 'adopted without them' cudaenv use 12.0
	CUDAENV_ROOT=$T/site cudaenv install 11.8 --profile compiler
	CUDAENV_SITE=$T/site assert_fails 0 'belongs to a site' cudaenv use 11.8
	have_plugin
	cudaenv install 12.9 --source units --profile compiler
	assert_fails 0 'installed without them' cudaenv use 12.9
}

@test "a component on the command line is there afterwards, or the command fails" {
	have_plugin
	cudaenv use 12.9 --source units --profile compiler --with cufft
	assert_equal "$(sed -n 's/^with = //p' cudaenv.ini)" libcufft
	(cd a && cudaenv use 12.9 --profile compiler --with libcusparse)
	assert_equal "$(cd "$(cudaenv prefix)/include" && echo cu[bfs]*)" 'cufft.h cusparse.h'
	cudaenv install 12.9 --source units --profile default
	assert_equal "$(cd "$(cudaenv prefix)/include" && echo cu[bfs]*)" 'cublas_v2.h cufft.h cusparse.h'
	touch "$T/deaf"
	assert_fails 1 'without libcurand' cudaenv use --with libcurand
	assert_equal "$(cd "$(cudaenv prefix)/include" && echo cu[bfs]*)" 'cublas_v2.h cufft.h cusparse.h'
	refute_contains "$(cat cudaenv.ini)" curand

	cd b
	have_fakes 12.0.1 12.4.1
	assert_fails 1 "$T/cuda-12.0.1 lacks what was asked for" cudaenv use 12.0 --with libcublas
	assert_fails 1 "no component 'libcublass'" cudaenv use 12.4 --with libcublass
	cudaenv use 12.4 --profile compiler --with cublas
	assert_equal "$(cat "$(cudaenv prefix)/lib/libcublas.so")" 'cuBLAS of 12.4.1'
}

@test "under system, a build keeps the system's nvcc in a directory with its own pin" {
	have_fakes 12.0.1
	fake_toolkit "$T/system" 13.0.0
	echo 12.0 >a/.cuda-version
	printf 'all:\n\t@nvcc\n\t@cd a && nvcc\n' >Makefile
	export PATH=$STORE/shims:$T/system/bin:$PATH
	assert_equal "$(cudaenv exec make | xargs)" 'nvcc 13.0.0 nvcc 13.0.0'
	echo system >.cuda-version
	assert_equal "$(cudaenv exec make | xargs)" 'nvcc 13.0.0 nvcc 13.0.0'
	run -0 bash -c 'eval "$(cudaenv init bash)"; make; cd a; nvcc; cd /; echo "$PATH"'
	assert_equal "$output" $'nvcc 13.0.0\nnvcc 13.0.0\nnvcc 12.0.1\n'"$PATH"
}

@test "a user with no home gets the site's shims, and with no site an error" {
	need_root
	publish_programs
	CUDAENV_ROOT=$T/site cudaenv install 11.8
	fake_toolkit "$T/system" 13.0.0
	echo 11.8 >a/.cuda-version && echo 12.4 >b/.cuda-version
	homeless() { as_user 2001 env HOME=/nonexistent PATH="$T/system/bin:$PATH" "$@"; }
	export CUDAENV_SITE=$T/site
	assert_equal "$(homeless sh -c 'eval "$(cudaenv init --path)"; cd a; nvcc')" 'nvcc 11.8.0'
	run -127 homeless bash -c 'eval "$(cudaenv init bash)"; cd b; nvcc'
	assert_contains "${lines[-2]}" 'CUDA 12.4 is not installed'
	CUDAENV_SITE='' assert_fails 1 'cannot make the shims' homeless cudaenv init --path
}

# Makes a locked project that pins 12.4, with 11.8 installed too.
locked_project() {
	cudaenv install 11.8 && cudaenv use 12.4 && cudaenv lock
	cp cudaenv.ini cudaenv.lock "$T"
	rmdir a b
}

@test "a signal at any rename of use leaves a pin that works, and nothing else" {
	locked_project
	for signal in INT KILL; do
		for ((call = 1; ; call++)); do
			cp "$T"/cudaenv.{ini,lock} .
			run strace -o "$T/trace" -e trace=rename -e "inject=rename:signal=$signal:when=$call" "$FULL" use 11.8
			((status != 0)) || break
			assert_contains "$(cudaenv exec nvcc)" "nvcc $(sed 's/cuda = //' cudaenv.ini)"
			assert_equal "$(shopt -s dotglob && echo *)" 'cudaenv.ini cudaenv.lock'
			[[ $signal == KILL ]] || cudaenv lock --locked
			cudaenv use 11.8 && cudaenv lock --locked
		done
		((call > 3))
	done
}

@test "simultaneous uses leave a lock that agrees with its pin" {
	locked_project
	for _ in {1..25}; do
		"$RELEASE/cudaenv" use 11.8 3>&- &
		"$RELEASE/cudaenv" use 12.4 3>&- &
		"$RELEASE/cudaenv" exec nvcc
		wait -n && wait -n
		"$RELEASE/cudaenv" lock --locked
	done
}

@test "what a kill left in a project or beside the link goes at the next change" {
	have_fakes 12.4.1
	touch cudaenv.ini.123-456.tmp cudaenv.lock.1-2.tmp cudaenv.ini.my-notes.tmp
	cudaenv local 12.4
	assert_equal "$(echo cudaenv*)" 'cudaenv.ini cudaenv.ini.my-notes.tmp'
	mkdir -p "$T/usr/local"
	run strace -o /dev/null -e inject=rename:signal=KILL:when=1 "$FULL" link 12.4
	run strace -o /dev/null -e inject=rename:signal=KILL:when=2 "$FULL" link 12.4
	assert_contains "$(ls -A "$T/usr/local")" -new-
	cudaenv link 12.4 && cudaenv link --undo
	assert_equal "$(ls -A "$T/usr/local")" ''
}

@test "use does not grow a pin past its limit" {
	{ echo 'cuda = 12.4' && printf '#%016369d\n' 0; } | tee "$T/before" >cudaenv.ini
	assert_fails 1 'past the limit of 16 KB' cudaenv use cudnn@8.9
	cmp cudaenv.ini "$T/before"
}

@test "--repair finds a changed byte, though size and time are as they were" {
	cudaenv use 12.4.0
	file=$STORE/packages/cuda/12.4.0/libcublas/lib/libcublas.so
	tamper() {
		cp -p "$file" "$T/before" && chmod u+w "$file"
		printf X | dd of="$file" bs=1 seek=9 conv=notrunc status=none
		touch -r "$T/before" "$file"
	}
	tamper
	assert_fails 0 'repairing CUDA 12.4.0 (1 archive' cudaenv install --repair
	assert_equal "$(cat "$(cudaenv prefix)/lib/libcublas.so")" 'cuBLAS of 12.4.0'
	run -0 cudaenv install --repair
	refute_contains "$output" repairing

	# The first release recorded no checksums.
	tamper && rm "${file%/lib/*}/.cudaenv-checksums"
	assert_fails 0 'has no checksums' cudaenv install --repair --offline
	cudaenv install --repair
	assert_equal "$(cat "$file")" 'cuBLAS of 12.4.0'
}

@test "use --no-install asks the chosen source, obeys --offline, and never writes latest" {
	have_plugin
	cudaenv use --no-install --source units latest
	assert_equal "$(cat cudaenv.ini)" 'cuda = 12.9.1'
	serve "$SITE"
	assert_fails 1 'cannot tell which NCCL is the latest' cudaenv use --no-install --offline nccl
	stop_server
	[[ ! -s $LOG ]]
	CUDAENV_MIRROR=file://$SITE cudaenv use --no-install 11.8 nccl
	assert_equal "$(cat cudaenv.ini)" $'cuda = 11.8\nnccl = 2.16.2'
}

@test "uninstall takes a variant by whole numbers" {
	cudaenv install 12.4 cudnn@8.9
	assert_fails 1 'cuDNN 8.9.7.29-cuda1 is not installed' cudaenv uninstall cudnn@8.9.7.29-cuda1
	cudaenv uninstall cudnn@8.9.7.29-cuda12
}
