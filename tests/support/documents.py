"""Builders of small documents for tests and benchmarks."""

import io
import zipfile
import zlib
from xml.sax.saxutils import escape


def pdf_bytes(pages: list[str]) -> bytes:
    """A PDF with a page for each string and a line for each of its lines, in any script."""
    characters = sorted(set("".join(pages)) - {"\n"})
    # ASCII keeps its codes, so that the page also looks right when drawn.
    spare = iter(range(128, 256))
    codes = {char: ord(char) if " " <= char <= "~" else next(spare) for char in characters}
    mappings = [
        f"1 beginbfchar <{code:02x}> <{char.encode('utf-16-be', 'surrogatepass').hex()}> endbfchar"
        for char, code in codes.items()
    ]
    to_unicode = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
        "1 begincodespacerange <00> <ff> endcodespacerange\n"
        + "\n".join(mappings)
        + "\nendcmap end end"
    )
    contents = []
    for page in pages:
        lines = (bytes(codes[char] for char in line).hex() for line in page.split("\n"))
        shown = " ".join(f"<{line}> Tj T*" for line in lines)
        contents.append(f"BT /F 11 Tf 14 TL 50 750 Td {shown} ET".encode())
    return pdf_from_contents(contents, to_unicode=to_unicode.encode())


def pdf_from_contents(contents, *, to_unicode=None, xobjects=()):
    """A PDF from raw content streams. They may use the font /F and the XObjects /X0, /X1, …"""
    first_page = 6 + len(xobjects)
    kids = " ".join(f"{first_page + 2 * index} 0 R" for index in range(len(contents)))
    names = " ".join(f"/X{index} {6 + index} 0 R" for index in range(len(xobjects)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(contents)} >>".encode(),
        f"<< /Font << /F 4 0 R >> /XObject << {names} >> >>".encode(),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding %s >>"
        % (b"/ToUnicode 5 0 R" if to_unicode else b""),
        pdf_stream(to_unicode or b""),
        *xobjects,
    ]
    for content in contents:
        objects.append(
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources 3 0 R "
            b"/Contents %d 0 R >>" % (len(objects) + 2)
        )
        objects.append(pdf_stream(content))
    file = bytearray(b"%PDF-1.7\n")
    table = b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, start=1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n"
    return bytes(file) + table + trailer % (len(objects) + 1, len(file))


def pdf_stream(data, entries=b""):
    packed = zlib.compress(data)
    head = b"<< %s /Filter /FlateDecode /Length %d >>" % (entries, len(packed))
    return head + b"\nstream\n" + packed + b"\nendstream"


def endless_pdf_bytes():
    """A small PDF whose one page draws a long figure so often that parsing takes hours."""
    figure = pdf_stream(b"q Q " * 500_000, b"/Subtype /Form /BBox [0 0 9 9] /Resources 3 0 R")
    return pdf_from_contents([b"/X0 Do " * 4000], xobjects=[figure])


def scanned_pdf_bytes(content, *, typed_pages=(), stamp=""):
    """A picture of the page that `content` draws, after some pages with real text."""
    import pypdfium2

    bitmap = pypdfium2.PdfDocument(pdf_from_contents([content]))[0].render(2, grayscale=True)
    image = pdf_stream(
        bytes(bitmap.buffer),
        b"/Subtype /Image /Width %d /Height %d /ColorSpace /DeviceGray /BitsPerComponent 8"
        % (bitmap.stride, bitmap.height),
    )
    scan = b"q 612 0 0 792 0 0 cm /X0 Do Q " + (text_at(50, 20, stamp) if stamp else b"")
    typed = [text_at(50, 750, text) for text in typed_pages]
    return pdf_from_contents([*typed, scan], xobjects=[image])


def text_at(x, y, text):
    return b"BT /F 12 Tf %d %d Td <%s> Tj ET " % (x, y, text.encode("cp1252").hex().encode())


def encrypted_pdf_bytes(pages, password, algorithm="AES-256"):
    import pypdf

    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf_bytes(pages)))
    writer.encrypt(password, "the owner's password", algorithm=algorithm)
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def zip_bytes(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def docx_bytes(body, **parts):
    """A DOCX from the XML inside its body, and inside other parts such as `numbering`."""
    namespaces = (
        'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
        'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    )
    parts["document"] = f"<w:body>{body}</w:body>"
    return zip_bytes(
        {
            f"word/{name}.xml": f"<w:{name} {namespaces}>{xml}</w:{name}>"
            for name, xml in parts.items()
        }
    )


def docx_paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{escape(text)}</w:t></w:r></w:p>"


def xlsx_bytes(rows=None, **sheets):
    """A workbook with one sheet of `rows`, or with a sheet for each keyword."""
    import xlsxwriter

    file = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(file, options) as workbook:
        for title, sheet_rows in (sheets or {"Sheet1": rows}).items():
            sheet = workbook.add_worksheet(title)
            for index, row in enumerate(sheet_rows):
                sheet.write_row(index, 0, row)
    return file.getvalue()
