# SPDX-License-Identifier: GPL-2.0
# Unpacks Debian packages of any suite and architecture. Apt runs on private
# state, so the host's sources and architectures stay as they are.
# shellcheck shell=sh disable=SC2154

keyring=/usr/share/keyrings/debian-archive-keyring.gpg

debian_mirror()
{
	mirror=${PEEMU_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' \
		'Origin: Debian' 'Label: Debian' | head -n 1)}
	[ -n "$mirror" ] ||
		die "apt lists no Debian mirror; run 'apt-get update', or set PEEMU_MIRROR to the URL of one"
	echo "$mirror"
}

# apt_use SUITE ARCH [deb-src]: later apt commands see that suite, with nothing
# installed.
apt_use()
{
	state=$cache/apt/$1-$2${3:+-$3}
	export APT_CONFIG="$state/apt.conf"
	mkdir -p "$state/lists/partial" "$state/archives/partial"
	(
		flock 8
		apt_refresh "$@"
	) 8>"$state/lock"
}

apt_refresh()
{
	# Old builds leave the archive, so a list is good for a day only.
	[ -z "$(find "$state/fresh" -mtime 0 2>/dev/null)" ] || return 0

	mirror=$(unset APT_CONFIG && debian_mirror)
	: >"$state/status"
	for source in $(printf '%s\n' "${1%-backports}" "$1" | uniq); do
		echo "${3:-deb} [signed-by=$keyring] $mirror $source main"
	done >"$state/sources.list"
	cat >"$APT_CONFIG" <<-END
		APT::Architecture "$2";
		APT::Architectures { "$2"; };
		APT::Default-Release "$1";
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Dir::Cache "$state";
		Dir::Etc::parts "$state/apt.conf.d";
		Dir::Etc::sourcelist "$state/sources.list";
		Dir::Etc::sourceparts "-";
		Dir::State::lists "$state/lists";
		Dir::State::status "$state/status";
	END
	# How the host reaches and trusts its mirror applies here too; its hooks,
	# which may need root, do not.
	mkdir -p "$state/apt.conf.d"
	(unset APT_CONFIG && apt-config dump Acquire::http Acquire::https \
		Acquire::Check-Date Acquire::Check-Valid-Until) >"$state/apt.conf.d/host"
	quietly apt-get --error-on=any update ||
		die "cannot read suite $1 from $mirror; set PEEMU_MIRROR to a mirror that has it"
	touch "$state/fresh"
}

# apt_depends PACKAGE PATTERN: its direct dependencies whose names match.
apt_depends()
{
	apt-cache depends --important "$1" | sed -n 's/^ *Depends: //p' |
		grep -E "$2" || die "$1 depends on nothing like '$2'"
}

# apt_closure PACKAGE...: these and all that they need.
apt_closure()
{
	apt-get --simulate install "$@" | awk '$1 == "Inst" { print $2 }' |
		grep . || die "apt cannot resolve $*"
}

# apt_unpack DIR PACKAGE...
apt_unpack()
{
	into=$1
	shift
	mkdir -p "$into/.debs"
	(cd "$into/.debs" && quietly apt-get download "$@") ||
		die "cannot download $*"
	for deb in "$into"/.debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$into" --keep-directory-symlink \
				--exclude=./usr/share/doc --exclude=./usr/share/man \
				--exclude=./usr/share/locale --exclude='*/modules/*/kernel'
	done
	rm -r "$into/.debs"
}
