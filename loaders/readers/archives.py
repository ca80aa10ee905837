"""Compressed files, zip and tar. Nothing is ever unpacked under a member's own name."""

import io
import posixpath
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import IO, TYPE_CHECKING, Any, Self, cast

from termweave.loaders.readers import limits
from termweave.loaders.readers.files import File, Neighbours, Opener, read_up_to, spooled, up_to_damage
from termweave.loaders.readers.records import Place, Skip, UnreadableError, clean

if TYPE_CHECKING:
    import zipfile

COMPRESSIONS = ("gzip", "zstd", "xz", "bzip2")
ARCHIVES = ("zip", "tar")
_CHUNK = 1 << 18
_PROBE = 1 << 19
# The widest window that the zstd tool writes with --long, as the common forum dumps do.
_ZSTD_WINDOW_LOG = 31


def unpack(file: File, kind: str) -> Iterator[File | Skip]:
    """Yield the files inside `file`. Each must be read before the next is asked for."""
    if file.depth >= limits.ARCHIVE_DEPTH:
        raise UnreadableError(f"Packed more than {limits.ARCHIVE_DEPTH} levels deep, the limit. Unpack it yourself.")
    if kind in COMPRESSIONS:
        yield _decompressed(file, kind)
    else:
        yield from _zip(file) if kind == "zip" else _tar(file, Neighbours(partial(_from_tar, file)))


def open_zip(file: File, stream: IO[bytes]) -> "zipfile.ZipFile":
    """Open a zip file, having counted all that it declares against the allowance. zipfile reads no more than that."""
    import zipfile

    archive = zipfile.ZipFile(stream)
    file.allowance.spend(sum(member.file_size for member in archive.infolist()), members=len(archive.infolist()))
    return archive


def _zip(file: File) -> Iterator[File | Skip]:
    with file.seekable() as stream, open_zip(file, stream) as archive:
        neighbours = Neighbours(partial(_from_zip, file, archive))
        for member in archive.infolist():
            inner = member_of(file, member.filename, partial(archive.open, member), neighbours, seeks=False)
            if member.flag_bits & 1:
                yield Skip(inner.place.file, None, "Encrypted. Unpack it with its password.")
            elif member.external_attr >> 28 == 0o12:
                yield Skip(inner.place.file, None, "A link.", broken=False)
            elif not member.is_dir():
                yield inner


def _from_zip(file: File, archive: "zipfile.ZipFile", wanted: str) -> bytes | None:
    for member in archive.infolist():
        if member.filename.endswith(posixpath.basename(wanted)) and _place(file, member.filename).file == wanted:
            with up_to_damage(), archive.open(member) as stream:
                return read_up_to(stream, limits.DOCUMENT, "a list of members")
    return None


def _from_tar(file: File, wanted: str) -> bytes | None:
    """A tar file has no index, so it is read once more."""
    for member in _tar(file, Neighbours()):
        if isinstance(member, File) and member.place.file == wanted:
            return member.read(limits.DOCUMENT, "a list of members")
    return None


def _tar(file: File, neighbours: Neighbours) -> Iterator[File | Skip]:
    import tarfile

    class Header(tarfile.TarInfo):
        """tarfile takes a damaged or missing header for the end of the archive, and says nothing."""

        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                if type(error).__name__ == "EOFHeaderError":
                    raise
                raise UnreadableError(f"The archive is damaged or cut short: {error}.") from error

    with file.open() as stream, tarfile.open(fileobj=stream, mode="r|", tarinfo=Header) as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            file.allowance.spend(member.size if member.issparse() else 0, members=1)
            if member.isfile():
                with spooled(cast(IO[bytes], archive.extractfile(member))) as (reopen, _):
                    yield member_of(file, member.name, reopen, neighbours, seeks=True)
            elif not member.isdir():
                yield Skip(_place(file, member.name).file, None, "A link or a device.", broken=False)


def _place(archive: File, path: str) -> Place:
    path = clean(posixpath.normpath("/" + path.replace("\\", "/")).lstrip("/"))
    return Place(f"{archive.place.file}/{path}", f"{archive.place.name}/{path}")


def member_of(archive: File, path: str, opener: Opener, neighbours: Neighbours, *, seeks: bool) -> File:
    """Describe a file inside an archive or a message."""
    place = _place(archive, path)
    return File(place, opener, archive.allowance, place.base.lower(), archive.depth + 1, seeks, neighbours)


def _decompressed(file: File, kind: str) -> File:
    reached = [0]
    # A bomb is refused here, before time goes into its records. An ordinary file leaves the loop almost at once.
    with _Inflating(file, kind, reached) as probe, up_to_damage():
        while probe.read(_CHUNK) and not _PROBE < probe.packed.tell() > reached[0] / limits.EXPANSION_RATIO:
            pass
    name = re.sub(r"\.(gz|gzip|zst|zstd|xz|bz2)$", "", re.sub(r"\.t(gz|xz|zst|bz2)$", ".tar", file.name))
    return replace(
        file,
        open=lambda: io.BufferedReader(_Inflating(file, kind, reached), _CHUNK),
        name=name,
        depth=file.depth + 1,
        seeks=False,
    )


class _Inflating(io.RawIOBase):
    """Decompresses a file. Bytes count against the allowance once, however many passes read them."""

    def __init__(self, file: File, kind: str, reached: list[int]) -> None:
        self._allowance = file.allowance
        self._reached = reached
        self._position = 0
        self.packed = file.open()
        self._stream = _decompressor(kind, self.packed)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read1(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        if (new := self._position - self._reached[0]) > 0:
            self._reached[0] = self._position
            self._allowance.spend(new)
        return len(data)

    def close(self) -> None:
        self._stream.close()
        self.packed.close()
        super().close()


def _decompressor(kind: str, packed: IO[bytes]) -> io.BufferedIOBase:
    if kind == "gzip":
        import gzip

        return gzip.GzipFile(fileobj=packed, mode="rb")
    if kind == "xz":
        import lzma

        return lzma.LZMAFile(packed)
    if kind == "bzip2":
        import bz2

        return bz2.BZ2File(packed)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    return zstd.ZstdFile(packed, options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_LOG})
