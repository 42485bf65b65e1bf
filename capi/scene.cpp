// The C API's scene: entities as they are drawn, and as the server last had them.
#include <tactus/capi/handles.hpp>

namespace tactus::detail::capi {
namespace {

static_assert(Hitboxes::capacity == 16, "the C# binding has room for so many");

int kind_of(const World& world, EntityId id) {
    return static_cast<int>(&world.map().pool_of_slot(id.slot) - world.map().pools().data());
}

/// No entity unless it is in the scene.
EntityId draw(tactus_client* handle, tactus_entity entity) {
    const auto id = std::bit_cast<EntityId>(entity);
    if (map_of(handle) == nullptr) {
        return {};
    }
    handle->client.draw_slot(id.slot);
    return handle->client.drawn().contains(id) ? id : EntityId{};
}

int type_of(const World& world, EntityId id) {
    return number_of(RecordType::Role::entity, kind_of(world, id));
}

tactus_pose c_pose_of(const Pose& pose) {
    const auto& [at, turn] = pose;
    return {{to_float(at.x), to_float(at.y), to_float(at.z)},
            {to_float(turn.x), to_float(turn.y), to_float(turn.z), to_float(turn.w)}};
}

bool copy_entity(const World& world, EntityId id, tactus_record* out) {
    if (out == nullptr || !world.contains(id)) {
        return false;
    }
    out->assign(type_of(world, id), world.stored(id.slot));
    return true;
}

}  // namespace

}  // namespace tactus::detail::capi

using namespace tactus;
using namespace tactus::detail;
using namespace tactus::detail::capi;

double tactus_client_step(const tactus_client* client) {
    return map_of(client) != nullptr ? static_cast<double>(client->client.drawn().step().number)
                                     : 0;
}

int32_t tactus_client_seat(const tactus_client* client) {
    return map_of(client) != nullptr ? client->client.seat().index : Seat::nobody;
}

tactus_entity tactus_client_avatar(const tactus_client* client) {
    const EntityId avatar = map_of(client) != nullptr ? client->client.avatar() : EntityId{};
    return avatar ? std::bit_cast<tactus_entity>(avatar) : 0;
}

int32_t tactus_client_entities(tactus_client* client, int32_t type, tactus_entity* out,
                               int32_t room) {
    if (map_of(client) == nullptr || tactus_type_role(type) != TACTUS_ENTITY) {
        return 0;
    }
    const Pool& pool = map_of(client)->pools()[type_at(type)->index];
    client->client.draw_pool(pool);
    const World& world = client->client.drawn();
    int count = 0;
    for (int block = pool.first_block; block < pool.end_block; ++block) {
        for (const int index : SetBits{world.alive()[block]}) {
            if (out != nullptr && count < room) {
                out[count] = std::bit_cast<tactus_entity>(world.id_of(block * block_slots + index));
            }
            ++count;
        }
    }
    return count;
}

int32_t tactus_client_read(tactus_client* client, tactus_entity entity, tactus_record* out) {
    const EntityId id = draw(client, entity);
    return id && copy_entity(client->client.drawn(), id, out);
}

int32_t tactus_client_read_confirmed(const tactus_client* client, tactus_entity entity,
                                     tactus_record* out) {
    return map_of(client) != nullptr &&
           copy_entity(client->client.newest(), std::bit_cast<EntityId>(entity), out);
}

int32_t tactus_client_read_values(tactus_client* client, tactus_entity entity, int32_t is_confirmed,
                                  double* out, int32_t room) {
    if (map_of(client) == nullptr) {
        return 0;
    }
    const EntityId id = is_confirmed != 0 ? std::bit_cast<EntityId>(entity) : draw(client, entity);
    const World& world = is_confirmed != 0 ? client->client.newest() : client->client.drawn();
    return world.contains(id) ? copy_values(type_of(world, id), world.stored(id.slot), out, room)
                              : 0;
}

int32_t tactus_client_has_left_view(const tactus_client* client, tactus_entity entity) {
    return map_of(client) != nullptr &&
           client->client.has_left_view(std::bit_cast<EntityId>(entity));
}

int32_t tactus_client_pose(tactus_client* client, tactus_entity entity, tactus_pose* out) {
    const EntityId id = draw(client, entity);
    const std::optional<Pose> pose = id ? client->client.drawn().pose_of(id) : std::nullopt;
    if (!pose || out == nullptr) {
        return 0;
    }
    *out = c_pose_of(*pose);
    return 1;
}

tactus_entity tactus_client_parent(tactus_client* client, tactus_entity entity) {
    const EntityId id = draw(client, entity);
    if (!id) {
        return 0;
    }
    const World& world = client->client.drawn();
    const EntityId parent = world.map().pool_of_slot(id.slot).kind->parent(world.stored(id.slot));
    return parent ? std::bit_cast<tactus_entity>(parent) : 0;
}

int32_t tactus_client_hitboxes(tactus_client* client, tactus_entity entity, tactus_shape* out,
                               int32_t room) {
    const EntityId id = draw(client, entity);
    if (!id) {
        return 0;
    }
    const Hitboxes hitboxes = client->client.drawn().hitboxes_of(id.slot);
    return copy_each(hitboxes, out, room, [](const Hitboxes::Shape& hitbox) {
        tactus_shape shape = shape_of(hitbox.bounds.min, hitbox.bounds.max);
        shape.is_sphere = hitbox.is_sphere;
        shape.part = hitbox.part;
        return shape;
    });
}

int32_t tactus_client_turned_hitboxes(tactus_client* client, tactus_entity entity,
                                      tactus_turned_hitbox* out, int32_t room) {
    const EntityId id = draw(client, entity);
    if (!id) {
        return 0;
    }
    const Hitboxes hitboxes = client->client.drawn().hitboxes_of(id.slot);
    return copy_each(hitboxes, out, room, [&](const Hitboxes::Shape& hitbox) {
        const auto [pose, half, radius] = hitboxes.exactly(hitbox);
        return tactus_turned_hitbox{c_pose_of(pose),
                                    {to_float(half.x), to_float(half.y), to_float(half.z)},
                                    to_float(radius),
                                    hitbox.part};
    });
}

int32_t tactus_client_edit(tactus_client* client, tactus_entity entity,
                           const tactus_record* edited) {
    const EntityId id = draw(client, entity);
    return id && has_role(edited, RecordType::Role::entity) &&
           edited->declared().index == kind_of(client->client.drawn(), id) &&
           client->client.send_edit(edited->declared().index, id,
                                    Bytes(edited->bytes).subspan(sizeof(EntityHeader)));
}
