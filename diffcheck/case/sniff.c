/* The signatures of common formats of data, and the recognition of numbers written as text. */
#include "diffcheck/case/contents.h"

#include "core/datum.h"
#include "core/file.h"
#include "core/text.h"

#include <string.h>

enum {
    TEXT_SAMPLE_BYTES = 16384,
    LEAST_PROSE_BYTES = 32 /* fewer may all be printable by chance */
};

typedef struct signature {
    const char *format;
    size_t offset;
    const char *magic;
    size_t length;
    const char *extensions; /* of which the file must have one; NULL if the magic is enough */
} signature;

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

static const signature signatures[] = {
    {"a NumPy archive (.npz)", 0, MAGIC("PK"), ".npz"},
    {"a ZIP archive, such as NumPy's .npz", 0, MAGIC("PK\3\4"), NULL},
    {"compressed with gzip", 0, MAGIC("\x1f\x8b\x08\0"), NULL},
    {"compressed with gzip", 0, MAGIC("\x1f\x8b\x08\x08"), NULL},
    {"compressed with gzip", 0, MAGIC("\x1f\x8b"), ".gz.tgz"},
    {"compressed with bzip2", 4, MAGIC("1AY&SY"), NULL},
    {"compressed with xz", 0, MAGIC("\3757zXZ\0"), NULL},
    {"compressed with Zstandard", 0, MAGIC("\x28\xb5\x2f\xfd"), NULL},
    {"compressed with LZ4", 0, MAGIC("\x04\x22\x4d\x18"), NULL},
    {"a 7-Zip archive", 0, MAGIC("7z\xbc\xaf\x27\x1c"), NULL},
    {"a tar archive", 257, MAGIC("ustar"), NULL},
    {"a MATLAB file", 0, MAGIC("MATLAB "), NULL},
    {"an HDF5 file", 0, MAGIC("\x89HDF\r\n"), NULL},
    {"a NetCDF file", 0, MAGIC("CDF"), ".nc.cdf"},
    {"a FITS file", 0, MAGIC("SIMPLE  ="), NULL},
    {"a Parquet file", 0, MAGIC("PAR1\x15"), NULL},
    {"an Arrow file", 0, MAGIC("ARROW1"), NULL},
    {"a GGUF file", 0, MAGIC("GGUF"), ".gguf"},
    {"a safetensors file", 4, MAGIC("\0\0\0\0{\""), NULL},
    {"a Python pickle", 0, MAGIC("\x80"), ".pkl.pickle.joblib.pt.pth"},
    {"an Excel workbook", 0, MAGIC("\xd0\xcf\x11\xe0\xa1\xb1"), NULL},
    {"a PNG image", 0, MAGIC("\x89PNG\r\n"), NULL},
    {"a JPEG image", 6, MAGIC("JFIF\0"), NULL},
    {"a JPEG image", 0, MAGIC("\xff\xd8\xff"), ".jpg.jpeg"},
    {"a GIF image", 0, MAGIC("GIF8"), ".gif"},
    {"a TIFF image", 0, MAGIC("II"), ".tif.tiff.dng"},
    {"a TIFF image", 0, MAGIC("MM"), ".tif.tiff.dng"},
    {"a BMP image", 0, MAGIC("BM"), ".bmp"},
    {"a Netpbm image", 0, MAGIC("P"), ".pbm.pgm.ppm.pnm.pam.pfm"},
    {"an OpenEXR image", 0, MAGIC("\x76\x2f\x31\x01\x02"), NULL},
    {"a Radiance image", 0, MAGIC("#?RADIANCE"), NULL},
    {"a DDS texture", 0, MAGIC("DDS |"), NULL},
    {"a KTX texture", 0, MAGIC("\xabKTX "), NULL},
    {"a WebP image", 8, MAGIC("WEBPVP8"), NULL},
    {"a WAV sound", 8, MAGIC("WAVE"), ".wav"},
    {"a DICOM image", 128, MAGIC("DICM\2\0"), NULL},
    {"a NIfTI volume", 344, MAGIC("n+1\0"), ".nii"},
    {"an NRRD volume", 0, MAGIC("NRRD000"), NULL},
    {"a VTK file", 0, MAGIC("# vtk DataFile"), NULL},
    {"a PLY mesh", 0, MAGIC("ply"), ".ply"},
    {"a Git LFS pointer", 0, MAGIC("version https://git-lfs"), NULL},
};

/* Copies the start of a file as a string, if that is text. Wide text loses its zero bytes. */
static bool sample_text(const twin_source_file *file, char sample[TEXT_SAMPLE_BYTES + 1])
{
    const bool is_wide = (unsigned char)file->text[0] >= 0xfe && /* a byte order mark */
                         twin_wide_encoding(file->text, file->length);
    size_t at = is_wide ? 2 : twin_byte_order_mark(file->text, file->length);
    size_t count = 0, beyond_ascii = 0;
    for (; at < file->length && at < TEXT_SAMPLE_BYTES; at++) {
        const unsigned char byte = (unsigned char)file->text[at];
        if (byte == 0 ? !is_wide : byte < ' ' && !strchr("\t\n\r", byte)) {
            return false;
        }
        beyond_ascii += byte > '~';
        sample[count] = (char)byte;
        count += byte != 0;
    }
    sample[count] = '\0';
    return count > 8 * beyond_ascii;
}

/* Whether the text has several words, at least half of which are numbers. It is cut into them. */
static bool is_mostly_numbers(char *text)
{
    static const char separators[] = " \t\r\n,;:|\"[](){}";
    size_t words = 0, numbers = 0;
    char *rest = NULL;
    for (const char *word = strtok_r(text, separators, &rest); word;
         word = strtok_r(NULL, separators, &rest)) {
        twin_datum number;
        words++;
        numbers += twin_datum_parse(word, &number);
    }
    return words > 1 && 2 * numbers >= words;
}

const char *twin_sniff_format(const twin_source_file *file, bool wants_floats)
{
    for (const signature *s = signatures; s < signatures + TWIN_COUNT(signatures); s++) {
        if (file->length >= s->offset + s->length &&
            memcmp(file->text + s->offset, s->magic, s->length) == 0 &&
            (!s->extensions || twin_path_has_extension(file->name, s->extensions))) {
            return s->format;
        }
    }
    char sample[TEXT_SAMPLE_BYTES + 1];
    if (file->length == 0 || !sample_text(file, sample)) {
        return NULL;
    }
    const bool is_prose = twin_path_has_extension(file->name, ".txt.json") ||
                          (file->length >= LEAST_PROSE_BYTES && strpbrk(sample, "\r\n"));
    if (twin_path_has_extension(file->name, ".csv.tsv") || is_mostly_numbers(sample)) {
        return "text of numbers, as in a CSV file";
    }
    return is_prose && wants_floats ? "text" : NULL;
}
