# shellcheck shell=bash
# shellcheck disable=SC2016,SC2154 # ./dev reads this file and sets $build; apt expands its own format

# apt_from SUITE ARGUMENTS...: apt-get in the current folder, on private lists of another suite of Debian.
apt_from() {
    local state=$build/apt/$1 mirror
    local options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o APT::Sandbox::User=root)
    if [[ ! -e $state/updated ]]; then
        mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' 'Component: main' |
            sed -n 1p)
        mkdir -p "$state/lists/partial" "$state/cache/archives/partial"
        printf "%s [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n" \
            deb "$mirror" "$1" deb-src "$mirror" "$1" >"$state/sources.list"
        apt-get "${options[@]}" --error-on=any update >&2 || return
        touch "$state/updated"
    fi
    apt-get "${options[@]}" "${@:2}" >&2
}
