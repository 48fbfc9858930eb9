"""Lists the keys of the stored JSON types, as dotted paths such as `RESULT.gt.check.pool`."""

import msgspec
from msgspec import inspect

from bot.engine.house_rules import HouseRules
from bot.engine.registry import Result, Sheet

JSON_TYPES = {"RULES": HouseRules, "SHEET": Sheet, "RESULT": Result}  # by declared column type


def describe_json_fields():
    """Map each path to its field's `default`, if any, and the `values` that its enum allows."""
    fields = {}

    def visit_type(type_info, path, parents=()):
        match type_info:
            case inspect.StructType() if type_info.cls not in parents:  # a dice term nests
                prefix = f"{path}.{type_info.tag}" if type_info.tag else path
                for field in type_info.fields:
                    field_path = f"{prefix}.{field.encode_name}"
                    fields[field_path] = describe_default(field)
                    visit_type(field.type, field_path, (*parents, type_info.cls))
            case inspect.EnumType():
                fields[path]["values"] = [member.value for member in type_info.cls]
            case inspect.UnionType():
                for member_type in type_info.types:
                    visit_type(member_type, path, parents)
            case inspect.DictType():
                visit_type(type_info.value_type, path, parents)
            case inspect.CollectionType():
                visit_type(type_info.item_type, path, parents)

    for name, json_type in JSON_TYPES.items():
        visit_type(inspect.type_info(json_type), name)
    return fields


def describe_default(field):
    if field.required:
        return {}
    default = field.default_factory() if field.default is msgspec.NODEFAULT else field.default
    return {"default": msgspec.json.decode(msgspec.json.encode(default))}


def walk_json_paths(value, path):
    """Yield the path of every key in the decoded JSON `value`."""
    if isinstance(value, list):
        for item in value:
            yield from walk_json_paths(item, path)
    elif isinstance(value, dict):
        prefix = f"{path}.{value['type']}" if "type" in value else path
        for key, item in value.items():
            yield f"{prefix}.{key}"
            yield from walk_json_paths(item, f"{prefix}.{key}")
