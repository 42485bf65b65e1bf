// The Noise handshake and the ciphers, against the public test vectors and a transcript of our own.
// That one was worked out from the Noise specification with Node's crypto module, not with our
// code.
#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <tactus/net/protocol/noise.hpp>

#include "core/hex.hpp"

namespace tactus::detail {
namespace {

constexpr const char* public_vectors = TACTUS_SOURCE_DIR "/../shared/data/noise/nnpsk0.json";
constexpr const char* own_transcript =
    TACTUS_SOURCE_DIR "/tests/net/protocol/noise_transcript.json";

Key key_from(const std::string& hex) {
    return load<Key>(from_hex(hex).data());
}

class NoiseTranscript : public testing::TestWithParam<Cipher> {
protected:
    void SetUp() override {
        if (!is_available(GetParam())) {
            GTEST_SKIP() << "this CPU has no AES instructions";
        }
    }

    void check_against(const char* path) {
        std::ifstream file(path);
        const std::string name = GetParam() == Cipher::aes_gcm ? "AESGCM" : "ChaChaPoly";
        const nlohmann::json all = nlohmann::json::parse(file);
        for (const nlohmann::json& each : all.at("vectors")) {
            if (each.at("protocol_name") == "Noise_NNpsk0_25519_" + name + "_SHA256") {
                vector_ = each;
            }
        }
        NoiseHandshake client = side("init");
        NoiseHandshake server = side("resp");
        exchange(0, client, server);
        exchange(1, server, client);
        ASSERT_GT(messages(), 2);
        for (const NoiseHandshake& end : {client, server}) {
            EXPECT_EQ(to_hex(end.hash()), text("handshake_hash"));
            check_transport(end.split(), Aead::Library::fastest);
            check_transport(end.split(), Aead::Library::plain);
        }
    }

    std::string text(const std::string& path) const {
        return vector_.at(nlohmann::json::json_pointer("/" + path));
    }

    std::string message(int index, const std::string& part) const {
        return text("messages/" + std::to_string(index) + "/" + part);
    }

    int messages() const { return static_cast<int>(vector_.at("messages").size()); }

    NoiseHandshake side(const std::string& role) const {
        return {GetParam(), key_from(text(role + "_psks/0")), from_hex(text(role + "_prologue"))};
    }

    void exchange(int index, NoiseHandshake& sender, NoiseHandshake& receiver) const {
        const Key ephemeral = key_from(text(index == 0 ? "init_ephemeral" : "resp_ephemeral"));
        ByteVector packet = written_by([&](ByteWriter& out) {
            EXPECT_TRUE(sender.write(ephemeral, from_hex(message(index, "payload")), out));
        });
        EXPECT_EQ(to_hex(packet), message(index, "ciphertext"));
        EXPECT_EQ(to_hex(receiver.read(packet).value_or(Bytes{})), message(index, "payload"));
    }

    /// The messages after the handshake take turns, the client's first.
    void check_transport(const SessionKeys& keys, Aead::Library library) const {
        for (int index = 2; index < messages(); ++index) {
            Aead aead;
            aead.set_key(keys.cipher,
                         index % 2 == 0 ? keys.client_to_server : keys.server_to_client, library);
            const std::uint64_t counter = index / 2 - 1;
            ByteVector packet = from_hex(message(index, "payload"));
            packet.resize(packet.size() + tag_bytes);
            aead.seal(counter, {}, packet);
            EXPECT_EQ(to_hex(packet), message(index, "ciphertext"));
            EXPECT_TRUE(aead.open(counter, {}, packet));
            packet.resize(packet.size() - tag_bytes);
            EXPECT_EQ(to_hex(packet), message(index, "payload"));
        }
    }

private:
    nlohmann::json vector_;
};

TEST_P(NoiseTranscript, MatchesOurOwnTranscript) {
    check_against(own_transcript);
}

TEST_P(NoiseTranscript, MatchesThePublicVectors) {
    if (!std::filesystem::exists(public_vectors)) {
        GTEST_SKIP() << "the public test vectors are not at " << public_vectors;
    }
    check_against(public_vectors);
}

INSTANTIATE_TEST_SUITE_P(Ciphers, NoiseTranscript,
                         testing::Values(Cipher::aes_gcm, Cipher::chacha_poly),
                         [](const auto& each) { return each.index == 0 ? "Aes" : "ChaCha"; });

TEST(Noise, AMessageThatFailsLeavesTheHandshakeAsItWas) {
    NoiseHandshake client(Cipher::chacha_poly, Key{1}, {});
    NoiseHandshake server = client;
    ByteVector message = written_by([&](ByteWriter& out) { client.write(Key{2}, {}, out); });
    for (std::size_t index = 0; index < message.size(); ++index) {
        ByteVector damaged = message;
        damaged[index] ^= 1;
        EXPECT_FALSE(server.read(damaged)) << index;
    }
    EXPECT_TRUE(server.read(message));
    EXPECT_EQ(server.hash(), client.hash());
}

TEST(Noise, APublicKeyThatGivesNoSecretIsRefused) {
    Key shared;
    EXPECT_FALSE(x25519(Key{2}, Key{}, shared));
    EXPECT_TRUE(x25519(Key{2}, x25519_public_key(Key{3}), shared));
}

TEST(Aead, EveryEngineRefusesAnotherCounterHeaderOrByte) {
    for (const Cipher cipher : {fastest_cipher(), Cipher::chacha_poly}) {
        for (const Aead::Library library : {Aead::Library::fastest, Aead::Library::plain}) {
            Aead aead;
            aead.set_key(cipher, Key{1}, library);
            const auto opens = [&](std::uint64_t counter, const char* header, ByteVector packet) {
                return aead.open(counter, bytes_of(header), packet);
            };
            ByteVector sealed(5 + tag_bytes);
            aead.seal(7, bytes_of("header"), sealed);
            EXPECT_TRUE(opens(7, "header", sealed));
            EXPECT_FALSE(opens(7 + (std::uint64_t{1} << 32), "header", sealed));
            EXPECT_FALSE(opens(7, "Header", sealed));
            EXPECT_FALSE(opens(7, "header", ByteVector(tag_bytes - 1)));
            for (std::uint8_t& byte : sealed) {
                byte ^= 1;
                EXPECT_FALSE(opens(7, "header", sealed));
                byte ^= 1;
            }
        }
    }
}

}  // namespace
}  // namespace tactus::detail
