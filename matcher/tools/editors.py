"""The TextMate grammar of pattern files, packed in the ways that editors install it."""

import io
import json
import plistlib
import zipfile
from importlib import resources

SOURCES = resources.files("fragreel.matcher.language") / "textmate"
GRAMMAR = "pattern.tmLanguage.json"

_VSIX_MANIFEST = """<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="{name}" Version="{version}" Publisher="{publisher}"/>
    <DisplayName>{displayName}</DisplayName>
    <Description>{description}</Description>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets><Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/></Assets>
</PackageManifest>
"""
_VSIX_TYPES = """<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
"""


def editor_files() -> dict[str, bytes]:
    """By name: an extension for VS Code, and a TextMate bundle. They are the same bytes every time."""
    sources = {name: (SOURCES / name).read_bytes() for name in ("package.json", "language-configuration.json", GRAMMAR)}
    package, grammar = json.loads(sources["package.json"]), json.loads(sources[GRAMMAR])
    vsix = io.BytesIO()
    with zipfile.ZipFile(vsix, "w") as archive:
        entries = {"extension.vsixmanifest": _VSIX_MANIFEST.format_map(package), "[Content_Types].xml": _VSIX_TYPES}
        for name, content in (entries | {f"extension/{name}": data for name, data in sources.items()}).items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content)
    return {
        "fragreel.vsix": vsix.getvalue(),
        "Fragreel.tmbundle/info.plist": plistlib.dumps(
            {"name": "Fragreel", "uuid": "0b7f6d1e-52c3-4a8e-b0f4-9c2d7e5a1f63"}
        ),
        "Fragreel.tmbundle/Syntaxes/Fragreel.tmLanguage": plistlib.dumps(grammar),
    }
