#!/usr/bin/env bash
# Sourced by the system tests that boot Debian 12 in QEMU.

# guest_image PACKAGE.deb...: prints a folder that has Debian's kernel, its initial RAM disk and a
# root file system. Beside systemd, that holds only what the packages depend on or recommend, and
# not the packages themselves. It is made once for each such list.
guest_image() {
    local needs folder package
    # shellcheck disable=SC2016 # They are dpkg's fields.
    needs=$(for package in "$@"; do
        dpkg-deb --show --showformat '${Depends},${Recommends},' "$package"
    done | tr , '\n' | sed 's/^ *//' | grep -v -e '^tactus' -e '^$' | sort -u | paste -sd ,)
    folder=$PWD/build/guest/$(cat "${BASH_SOURCE[0]}" - <<<"$needs" | sha256sum | head -c 12)
    if [[ ! -f $folder/root.ext4 ]]; then
        rm -rf build/guest
        mkdir -p "$folder"
        # shellcheck disable=SC2016 # mmdebstrap gives each hook the root as $1.
        NEEDS=$needs unshare --mount mmdebstrap --quiet --mode=root --variant=apt \
            --include=linux-image-amd64,systemd-sysv,udev,dbus,iproute2,qemu-guest-agent \
            --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/locale/*' \
            --setup-hook='mkdir -p "$1/etc/initramfs-tools/conf.d"' \
            --setup-hook='echo MODULES=list >"$1/etc/initramfs-tools/conf.d/small"' \
            --setup-hook='printf "%s\n" virtio_pci virtio_blk ext4 >"$1/etc/initramfs-tools/modules"' \
            --customize-hook='APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get satisfy -qq \
                -o DPkg::Chroot-Directory="$1" "$NEEDS"' \
            bookworm "$folder/root" >&2 || return
        cp "$folder"/root/boot/vmlinuz-* "$folder/kernel" || return
        cp "$folder"/root/boot/initrd.img-* "$folder/initrd" || return
        mke2fs -q -t ext4 -d "$folder/root" "$folder/new.ext4" 3G >&2 || return
        rm -rf "$folder/root"
        mv "$folder/new.ext4" "$folder/root.ext4"
    fi
    echo "$folder"
}
