#include <fstream>

#include <sys/stat.h>
#include <unistd.h>

#include <tactus/control/support/text_file.hpp>
#include <tactus/control/support/toml/table.hpp>

#include "control/failure.hpp"

namespace tactus::detail {
namespace {

using namespace std::string_literals;

class TextFile : public testing::Test {
protected:
    TextFile() { std::filesystem::create_directories(folder); }
    ~TextFile() override { std::filesystem::remove_all(folder); }

    std::string read_back(const std::string& bytes) {
        std::ofstream{path, std::ios::binary} << bytes;
        return read_text_file(path, 100);
    }

    std::filesystem::path folder = testing::TempDir() + "tactus-text-" + std::to_string(getpid());
    std::filesystem::path path = folder / "file.toml";
};

std::string utf16(std::u16string_view text, bool little_endian) {
    std::string bytes;
    for (const char16_t unit : text) {
        bytes += static_cast<char>(little_endian ? unit : unit >> 8);
        bytes += static_cast<char>(little_endian ? unit >> 8 : unit);
    }
    return bytes;
}

TEST_F(TextFile, MarksLineEndingsAndControlZAreTakenInStride) {
    EXPECT_EQ(read_back("\xef\xbb\xbfx\r\ny\rz\n\r\n\x1a"), "x\ny\nz\n\n");
    EXPECT_EQ(read_back(""), "");
    EXPECT_EQ(read_back("\xef\xbb\xbf"), "");
    for (const char* shortest : {"a", "é", "ab\n"}) {
        EXPECT_EQ(read_back(shortest), shortest);
    }
}

TEST_F(TextFile, Utf16IsReadInEitherOrderWithOrWithoutAMark) {
    for (const bool little_endian : {true, false}) {
        EXPECT_EQ(read_back(utf16(u"\ufeff# é€🎮\r\n", little_endian)), "# é€🎮\n");
        EXPECT_EQ(read_back(utf16(u"# é€🎮\r\n", little_endian)), "# é€🎮\n");
        EXPECT_EQ(read_back(utf16(u"\ufeffa\x1a", little_endian)), "a");
        EXPECT_EQ(read_back(utf16(u"\ufeff", little_endian)), "");
    }
}

TEST_F(TextFile, OtherEncodingsAreRefusedWithLineAndFix) {
    for (const std::string& bytes :
         {"a\ncaf\xe9"s, "a\nb\0"s, utf16(u"a\n\xd800z", true), utf16(u"a\n\xd800", false)}) {
        const std::string message = failure_of([&] { read_back(bytes); });
        EXPECT_TRUE(mentions(message, "file.toml:2: "));
        EXPECT_TRUE(mentions(message, "save the file as UTF-8"));
    }
}

TEST_F(TextFile, WhatIsNotAReadableFileIsNamed) {
    EXPECT_TRUE(mentions(failure_of([&] { read_file(path, 9); }), "file.toml: no such file"));
    EXPECT_TRUE(mentions(failure_of([&] { read_file(folder, 9); }), "is a directory"));
}

TEST_F(TextFile, TheSizeLimitIsExactAndStopsAnEndlessDevice) {
    EXPECT_EQ(read_back(std::string(100, 'a')).size(), 100);
    EXPECT_TRUE(mentions(failure_of([&] { read_file(path, 99); }), "limit of 99 bytes"));
    EXPECT_TRUE(mentions(failure_of([] { ConfigTable::load("/dev/zero"); }), "larger than"));
}

TEST_F(TextFile, APipeWithoutAWriterIsGivenUpOn) {
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
    EXPECT_TRUE(mentions(failure_of([&] { read_file(path, 9); }), "did not end"));
}

TEST_F(TextFile, AConfigSavedAsUtf16Loads) {
    read_back(utf16(u"\ufeffname = 'é'\r\n", true));
    EXPECT_EQ(ConfigTable::load(path).text("name", ""), "é");
    EXPECT_EQ(ConfigTable::load(path).path(), path);
}

}  // namespace
}  // namespace tactus::detail
